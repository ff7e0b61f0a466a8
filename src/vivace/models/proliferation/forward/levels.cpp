#include "vivace/models/proliferation/forward/levels.hpp"

#include <fmt/core.h>

#include "vivace/engine/output/outcome.hpp"
#include "vivace/io/cytometry/cuprocell.hpp"

namespace vivace::proliferation {

std::string levels_file(std::size_t sample) { return fmt::format("levels-{}.txt", sample); }

void write_levels(std::size_t sample, const std::vector<Histogram>& levels, Outcome& outcome) {
    std::vector<CuProCellLevel> rows;
    for (std::size_t i = 0; i < levels[0].rows().size(); ++i) {
        CuProCellLevel& row = rows.emplace_back(CuProCellLevel{levels[0].rows()[i].level, {}});
        for (const Histogram& population : levels) row.counts.push_back(population.rows()[i].count);
    }
    outcome.tables[levels_file(sample)] = cuprocell_histogram(rows);
}

}  // namespace vivace::proliferation
