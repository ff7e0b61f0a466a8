#include "vivace/models/agents/state/columns.hpp"

#include <algorithm>

namespace vivace::agents {

void Columns::add_behaviors(const std::vector<Column>& behaviors) {
    for (const Column& column : behaviors) list_.emplace_back(column).is_behavior = true;
}

void Columns::keep(const std::vector<std::string>& names) {
    for (Column& column : list_) {
        if (std::ranges::count(names, column.name) > 0) column.is_allocated = true;
    }
}

std::vector<Column> Columns::allocated() const {
    std::vector<Column> columns;
    std::ranges::copy_if(list_, std::back_inserter(columns), &Column::is_allocated);
    return columns;
}

std::vector<std::string> Columns::names() const {
    std::vector<std::string> names;
    std::ranges::transform(allocated(), std::back_inserter(names), &Column::name);
    return names;
}

std::size_t Columns::bytes_per_cell() const {
    std::size_t bytes = 0;
    for (const Column& column : allocated()) bytes += column.bytes();
    return bytes;
}

}  // namespace vivace::agents
