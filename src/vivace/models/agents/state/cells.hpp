#pragma once

#include <string>

#include "vivace/device/buckets.hpp"
#include "vivace/models/agents/state/growing_list.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace {
class Archive;
struct StateArray;
}  // namespace vivace

namespace vivace::agents {

/// The places of some ids, from the lowest to the highest.
std::vector<std::int32_t> in_ascending_order(std::span<const std::uint64_t> ids, Device device);

/// Whole cells on the host, for messages and output: a row of 64-bit words each, one for each column.
struct Records {
    enum Word { id, x, y, z, status, clock, fluid, nuclear, cytoplasm, goal, radius, pressure };
    std::size_t width = 1;
    std::vector<std::uint64_t> words;

    std::size_t size() const { return words.size() / width; }
    template <class T> T get(std::size_t row, std::size_t column) const {
        T value;
        memcpy(&value, &words[row * width + column], sizeof value);
        return value;
    }
    Vec3 position(std::size_t row) const { return {{get<double>(row, x), get<double>(row, y), get<double>(row, z)}}; }
    double volume(std::size_t row) const {
        return get<double>(row, fluid) + get<double>(row, nuclear) + get<double>(row, cytoplasm);
    }
    void sort_by_id();
};

/// One rank's cells, as a column for each part of their state. Rows from size() on hold ghosts: copies of the cells
/// nearby that are another rank's, or that lie across a periodic face.
class Cells {
public:
    Cells(Device device, const Columns& columns);

    Device device() const { return device_; }
    std::size_t size() const { return size_; }
    const std::vector<Column>& columns() const { return columns_; }
    std::size_t record_width() const { return columns_.size(); }
    /// The place of a column in a record, or -1.
    std::ptrdiff_t column(const std::string& name) const;

    /// Views are valid until rows are added.
    const CellViews& view() { return views_; }
    template <class Group> Group view() {
        Columns binding([this](const std::string& name) { return locate(name); });
        Group group{};
        group.declare(binding);
        return group;
    }

    void reserve(std::size_t rows);
    void resize(std::size_t rows) { reserve(size_ = rows); }
    /// Adds rows with the columns' initial values.
    void add_rows(std::size_t count);

    /// Keeps `count` rows, in this order. `scratch` has room for a column of them.
    void reorder(View<const std::int32_t> rows, std::size_t count, void* scratch);
    /// Drops a few rows, by moving the last ones to their places.
    void drop(std::vector<std::int32_t> rows);
    /// Adds a copy of each of these rows.
    void duplicate(View<const std::int32_t> rows, std::size_t count);
    Records pack(View<const std::int32_t> rows, std::size_t count);
    /// Fills the rows from `first` on.
    void unpack(std::span<const std::uint64_t> words, std::size_t first);

    /// Lists the columns of some rows to the archive's current table.
    void save(Archive& archive, std::span<const std::int32_t> rows);
    /// Reads those columns that are `stored` into the rows from `first` on.
    void load(Archive& archive, std::size_t first, const std::vector<std::string>& stored);
    /// The columns where they lie, with each cell's type and phase in place of its status.
    std::vector<StateArray> arrays();
    std::vector<std::uint64_t> ids() const { return download<std::uint64_t>(Records::id); }
    std::vector<std::uint32_t> statuses() const { return download<std::uint32_t>(Records::status); }

private:
    using AnyBuffer = std::variant<Buffer<std::uint32_t>, Buffer<std::uint64_t>, Buffer<float>, Buffer<double>>;

    /// Calls `visit(column, buffer)` in the order of a record.
    template <class Visit> void each(const Visit& visit);
    template <class T> std::vector<T> download(Records::Word column) const {
        return std::get<Buffer<T>>(buffers_[column]).download(0, size_);
    }
    void* locate(const std::string& name);
    void update_views();

    Device device_;
    std::vector<Column> columns_;
    std::vector<AnyBuffer> buffers_;
    std::size_t size_ = 0, capacity_ = 0;
    Buffer<ColumnView> table_;
    CellViews views_{};
    Buffer<std::uint64_t> message_;
    Buffer<std::array<std::int32_t, 2>> moves_;
};

template <class T> struct FillRows {
    View<T> to;
    T value;
    VIVACE_INLINE void operator()(std::size_t i) const { to[i] = value; }
};

template <class T> struct GatherRows {
    View<const std::int32_t> rows;
    View<const T> from;
    View<T> to;
    VIVACE_INLINE void operator()(std::size_t i) const { to[i] = from[rows[i]]; }
};

/// One call for each column of each pair of rows: from, and to.
struct MoveRows {
    View<const std::array<std::int32_t, 2>> moves;
    View<const ColumnView> columns;
    std::size_t column_count;
    VIVACE_INLINE void operator()(std::size_t i) const {
        columns[i % column_count].copy(moves[i / column_count][0], moves[i / column_count][1]);
    }
};

struct FindGone {
    View<const std::uint32_t> status;
    Appender<std::int32_t> rows;
    VIVACE_INLINE void operator()(std::size_t i) const {
        if (Status{status[i]}.has(Status::gone)) rows.add(static_cast<std::int32_t>(i));
    }
};

template <class T> using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T> struct PackColumn {
    View<const std::int32_t> rows;
    View<const T> from;
    View<std::uint64_t> words;
    std::size_t width;
    VIVACE_INLINE void operator()(std::size_t i) const { words[i * width] = reinterpret<BitsOf<T>>(from[rows[i]]); }
};

template <class T> struct UnpackColumn {
    View<const std::uint64_t> words;
    View<T> to;
    std::size_t width;
    VIVACE_INLINE void operator()(std::size_t i) const {
        to[i] = reinterpret<T>(static_cast<BitsOf<T>>(words[i * width]));
    }
};

}  // namespace vivace::agents
