#pragma once

// The cells' state is a set of columns, with a row for each cell. A feature declares its own once, as a group of views:
//
//     struct AgeColumns {
//         View<double> age;
//         void declare(Columns& columns) { columns.add("age", age).reset(Column::in_daughter).in_tables("min"); }
//     };
//
// Its stage registers the group with `columns.add_group<AgeColumns>()`, and gives kernels `cells.view<AgeColumns>()`.
// Storage, sorting, migration, ghosts, division, checkpoints, the hash, the tables and Python's arrays follow.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "vivace/models/agents/state/links.hpp"

namespace vivace::agents {

struct Column {
    /// When a cell's value goes back to the initial one.
    enum Reset : unsigned { on_type_change = 1, in_daughter = 2 };

    std::string name;                                                   ///< in checkpoints, tables and Python
    std::variant<std::uint32_t, std::uint64_t, float, double> initial;  ///< which also gives its type
    unsigned resets = 0;
    bool is_conserved = false;
    std::optional<std::string> table_unit = std::nullopt;
    bool is_behavior = false;
    bool is_allocated = true;

    Column& reset(unsigned when) {
        resets |= when;
        return *this;
    }
    /// For an amount, in double precision: it is shared out at a division, and gained by eating.
    Column& conserved() {
        is_conserved = true;
        return *this;
    }
    /// The tables of cells and cells.vtkhdf list it. The unit is empty where it is not fixed.
    Column& in_tables(std::string unit) {
        table_unit = std::move(unit);
        return *this;
    }
    std::size_t bytes() const {
        return std::visit([](auto value) { return sizeof value; }, initial);
    }
};

/// A list of columns. Their order is that of a cell's record, and is part of the state's hash.
class Columns {
public:
    /// Gives the address of a column's first row, or null.
    using Locator = std::function<void*(const std::string& name)>;

    Columns() = default;
    /// One that also points the views that are added to it at their columns.
    explicit Columns(Locator locate) : locate_(std::move(locate)) {}

    // For a group's declare():

    template <class T> Column& add(const std::string& name, View<T>& view, std::type_identity_t<T> initial = {}) {
        if (locate_) view = View<T>(static_cast<T*>(locate_(name)));
        return list_.emplace_back(Column{.name = name, .initial = initial});
    }
    /// As PREFIXx, PREFIXy and PREFIXz.
    template <class T> void add(const std::string& prefix, std::array<View<T>, 3>& vector, unsigned resets = 0) {
        for (int axis = 0; axis < 3; ++axis) add(prefix + "xyz"[axis], vector[axis]).reset(resets);
    }
    /// A new cell, a daughter and a cell that changes its type have no partner.
    Column& add(const std::string& name, Link& link) {
        return add(name, link.partner, no_cell).reset(Column::on_type_change | Column::in_daughter);
    }

    /// Adds a group's columns. Unless they are needed they take no memory, and their views are null.
    template <class Group> void add_group(bool is_needed = true) {
        const std::size_t first = list_.size();
        Group().declare(*this);
        for (Column& column : std::span(list_).subspan(first)) column.is_allocated = is_needed;
    }
    /// Adds all behaviors that differ from cell to cell, in the order of Biology::column.
    void add_behaviors(const std::vector<Column>& behaviors);

    /// Allocates these too. So a column keeps its values when a change in mid-run ends the need for it.
    void keep(const std::vector<std::string>& names);

    const std::vector<Column>& declared() const { return list_; }
    std::vector<Column> allocated() const;
    /// Of the allocated ones.
    std::vector<std::string> names() const;
    std::size_t bytes_per_cell() const;

private:
    std::vector<Column> list_;
    Locator locate_;
};

/// A column as kernels see it, whatever its type.
struct ColumnView {
    void* data;
    std::uint64_t initial_bits;
    unsigned resets;
    bool is_wide;  ///< it has 64 bits
    bool is_conserved;

    /// For a column of doubles.
    VIVACE_INLINE double& operator[](std::size_t i) const { return static_cast<double*>(data)[i]; }

    VIVACE_INLINE void copy(std::size_t from, std::size_t to) const {
        const auto as = [&](auto* rows) { memcpy(rows + to, rows + from, sizeof *rows); };
        is_wide ? as(static_cast<std::uint64_t*>(data)) : as(static_cast<std::uint32_t*>(data));
    }

    VIVACE_INLINE void reset(std::size_t i) const {
        const auto low_bits = static_cast<std::uint32_t>(initial_bits);
        if (is_wide) {
            memcpy(static_cast<std::uint64_t*>(data) + i, &initial_bits, sizeof initial_bits);
        } else {
            memcpy(static_cast<std::uint32_t*>(data) + i, &low_bits, sizeof low_bits);
        }
    }
};

}  // namespace vivace::agents
