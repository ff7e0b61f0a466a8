#include "vivace/io/cytometry/cuprocell.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/text/table.hpp"

namespace vivace {

std::vector<CuProCellType> read_cuprocell_types(const std::filesystem::path& file) {
    const TextTable table(file);
    if (table.columns() != 3) {
        throw InputError("{} has {} columns, but a types file has three: proportion, mean and standard deviation.",
                         file.string(), table.columns());
    }
    if (table.rows() > limits::imported_kinds)
        throw InputError("{} has {} rows; a types file may have {}.", file.string(), table.rows(),
                         limits::imported_kinds);
    if (!table.names().empty() && parse_number<double>(table.names().back())) {
        throw InputError("{}: the row above, which starts with \"{}\", is neither a header nor three numbers.",
                         table.where(0), excerpt(table.names()[0]));
    }
    std::vector<CuProCellType> types;
    double total = 0;
    for (std::size_t i = 0; i < table.rows(); ++i) {
        const CuProCellType type{table.number(i, 0), table.number(i, 1), table.number(i, 2)};
        if (type.share < 0 || !((type.mean > 0 && type.sd >= 0) || (type.mean == -1 && type.sd == -1)))
            throw InputError("{}: expected a proportion, a mean and an sd; or -1 -1 for quiescent cells.",
                             table.where(i));
        total += types.emplace_back(type).share;
    }
    if (std::abs(total - 1) > 1e-6)
        throw InputError("{} has proportions that sum to {:.7g}; they must sum to 1.", file.string(), total);
    return types;
}

std::string cuprocell_histogram(const std::vector<CuProCellLevel>& levels) {
    std::string text;
    for (const auto& [fluorescence, counts] : levels) {
        const double total = std::reduce(counts.begin(), counts.end());
        if (total > 0) text += fmt::format("{:.10g}\t{:.15g}\t{:.15g}\n", fluorescence, total, fmt::join(counts, "\t"));
    }
    return text;
}

}  // namespace vivace
