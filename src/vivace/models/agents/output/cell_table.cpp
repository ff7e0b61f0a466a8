#include "vivace/models/agents/output/cell_table.hpp"

#include <fmt/format.h>

#include "vivace/io/text/csv.hpp"

namespace vivace::agents {

std::string cell_table_header(const Cells& cells) {
    std::string text = "x,y,z,type,volume,id,phase,radius,pressure";
    for (const Column& column : cells.columns()) {
        if (column.table_unit) text += "," + csv_field(column.name);
    }
    return text + "\n";
}

void append_cell_lines(Tissue& tissue, const Records& records, std::string& text) {
    const std::vector<Column>& columns = tissue.cells().columns();
    std::vector<std::string> types;
    std::ranges::transform(tissue.model().vocabulary.types(), std::back_inserter(types), csv_field);
    const auto end = std::back_inserter(text);
    for (std::size_t row = 0; row < records.size(); ++row) {
        const auto status = records.get<Status>(row, Records::status);
        const Vec3 x = records.position(row);
        fmt::format_to(end, "{},{},{},{},{},{},{},{},{}", x[0], x[1], x[2], types[status.type()], records.volume(row),
                       records.get<std::uint64_t>(row, Records::id), phase_code(status),
                       records.get<float>(row, Records::radius), records.get<float>(row, Records::pressure));
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const auto append = [&]<class T>(T /*initial*/) { fmt::format_to(end, ",{}", records.get<T>(row, k)); };
            if (columns[k].table_unit) std::visit(append, columns[k].initial);
        }
        text += "\n";
    }
}

}  // namespace vivace::agents
