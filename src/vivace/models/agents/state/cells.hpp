#pragma once

#include <string>

#include "vivace/device/buckets.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace {
class Archive;
struct StateArray;
}  // namespace vivace

namespace vivace::agents {

/// The state that only some cases need.
struct OptionalColumns {
    bool motility = false, damage = false;
    std::vector<std::string> behaviors;
};

/// Whole cells on the host, for messages and output: a row of 64-bit words each, in the order of Cells::each().
struct Records {
    enum Column { id, x, y, z, status, clock, fluid, nuclear, cytoplasm, goal, radius, pressure };
    static constexpr int core_columns = pressure + 4;  ///< with the last velocity: those that every case has
    std::size_t width = 1;
    std::vector<std::uint64_t> words;

    std::size_t size() const { return words.size() / width; }
    template <class T> T get(std::size_t row, std::size_t column) const {
        T value;
        memcpy(&value, &words[row * width + column], sizeof value);
        return value;
    }
    double volume(std::size_t row) const {
        return get<double>(row, fluid) + get<double>(row, nuclear) + get<double>(row, cytoplasm);
    }
    void sort_by_id();
};

/// One rank's cells, as a column for each part of their state. Rows from size() on hold ghosts: copies of the cells
/// nearby that are another rank's, or that lie across a periodic face.
class Cells {
public:
    Cells(Device device, OptionalColumns optional);

    Device device() const { return device_; }
    std::size_t size() const { return size_; }
    std::size_t capacity() const { return id_.size(); }
    std::size_t record_width() const { return names_.size(); }
    /// The place of a column in a record, or -1.
    std::ptrdiff_t column(const std::string& name) const;
    CellViews view();

    void reserve(std::size_t rows);
    void resize(std::size_t rows) { reserve(size_ = rows); }

    /// Keeps `count` rows, in this order. `scratch` has room for a column of them.
    void reorder(View<const std::int32_t> rows, std::size_t count, void* scratch);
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
    const std::vector<std::string>& names() const { return names_; }
    std::vector<std::uint64_t> ids() const { return id_.download(0, size_); }
    std::vector<std::uint32_t> statuses() const { return status_.download(0, size_); }

private:
    template <class Visit> void each(const Visit& visit);
    void list_behaviors();

    Device device_;
    OptionalColumns optional_;
    std::vector<std::string> names_;
    std::size_t size_ = 0;

    Buffer<std::uint64_t> id_, target_;
    std::array<Buffer<double>, 3> position_;
    Buffer<std::uint32_t> status_, clock_;
    Buffer<double> fluid_, nuclear_, cytoplasm_, goal_, damage_, delivered_;
    Buffer<float> radius_, pressure_;
    std::array<Buffer<float>, 3> last_velocity_, motility_;
    std::vector<Buffer<double>> behaviors_;

    Buffer<View<double>> behavior_views_;
    Buffer<std::uint64_t> message_;
};

template <class T> struct GatherRows {
    View<const std::int32_t> rows;
    View<const T> from;
    View<T> to;
    VIVACE_INLINE void operator()(std::size_t i) const { to[i] = from[rows[i]]; }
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

/// A list that a kernel appends to, in any order. What does not fit is counted, so that it can be tried again.
template <class T> struct Appender {
    View<T> items;
    std::int64_t* count;
    std::int64_t room;
    VIVACE_INLINE void add(const T& item) const {
        if (const std::int64_t place = atomic_add(*count, 1); place < room) items[place] = item;
    }
};

template <class T> class GrowingList {
public:
    explicit GrowingList(Device device) : items_(device, 0), count_(device, 1) {}

    /// Calls `run(appender)` until all fits, and returns how many there are.
    template <class Run> std::size_t fill(const Run& run) {
        for (;;) {
            count_.zero();
            run(Appender<T>{items_.view(), count_.view().data(), static_cast<std::int64_t>(items_.size())});
            const auto count = static_cast<std::size_t>(count_.download()[0]);
            if (count <= items_.size()) return count;
            make_room(items_, count_.device(), count);
        }
    }
    const Buffer<T>& items() const { return items_; }

private:
    Buffer<T> items_;
    Buffer<std::int64_t> count_;
};

}  // namespace vivace::agents
