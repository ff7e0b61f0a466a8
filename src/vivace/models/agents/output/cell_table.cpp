#include "vivace/models/agents/output/cell_table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "vivace/device/host_loops.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace::agents {

CellTable::CellTable(const Tissue& tissue) : device_(tissue.device()), columns_(tissue.columns().allocated()) {
    std::ranges::transform(tissue.model().vocabulary.types(), std::back_inserter(types_), csv_field);
}

std::string CellTable::header() const {
    std::string text = "x,y,z,type,volume,id,phase,radius,pressure";
    for (const Column& column : columns_) {
        if (column.table_unit) text += "," + csv_field(column.name);
    }
    return text + "\n";
}

void CellTable::append_line(const Records& records, std::size_t row, std::string& text) const {
    fmt::memory_buffer line;
    const auto status = records.get<Status>(row, Records::status);
    const Vec3 x = records.position(row);
    fmt::format_to(fmt::appender(line), FMT_COMPILE("{},{},{},{},{},{},{},{},{}"), x[0], x[1], x[2],
                   types_[status.type()], records.volume(row), records.get<std::uint64_t>(row, Records::id),
                   phase_code(status), records.get<float>(row, Records::radius),
                   records.get<float>(row, Records::pressure));
    for (std::size_t k = 0; k < columns_.size(); ++k) {
        const auto append = [&]<class T>(T /*initial*/) {
            fmt::format_to(fmt::appender(line), FMT_COMPILE(",{}"), records.get<T>(row, k));
        };
        if (columns_[k].table_unit) std::visit(append, columns_[k].initial);
    }
    text.append(line.data(), line.size()) += '\n';
}

std::string CellTable::lines(const Records& records) const {
    constexpr std::size_t rows_each = 2048;
    std::vector<std::string> pieces((records.size() + rows_each - 1) / rows_each);
    parallel_tasks(device_, pieces.size(), [&](std::size_t piece) {
        std::string text;
        for (std::size_t row = piece * rows_each; row < std::min(records.size(), (piece + 1) * rows_each); ++row)
            append_line(records, row, text);
        pieces[piece] = std::move(text);
    });
    std::string all;
    all.reserve(pieces.empty() ? 0 : pieces.size() * pieces[0].size() * 9 / 8);
    for (const std::string& piece : pieces) all += piece;
    return all;
}

}  // namespace vivace::agents
