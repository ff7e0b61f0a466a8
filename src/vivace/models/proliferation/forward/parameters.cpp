#include "vivace/models/proliferation/forward/parameters.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/io/cytometry/cuprocell.hpp"
#include "vivace/models/proliferation/branching/observables.hpp"

namespace vivace::proliferation {
namespace {

std::string levels_file(std::size_t sample) { return fmt::format("levels-{}.txt", sample); }

}  // namespace

void ForwardCase::declare(Keys& keys) {
    ExperimentCase::declare(keys);
    keys.add("label", label, "How the label is diluted.");
    keys.add("population", populations, "The kinds of cell. Their shares sum to 1.").required();
}

void ForwardCase::check(Problems& problems) {
    ExperimentCase::check(problems);
    check_populations(populations, "population", problems);
    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        if (sample_keys[i].scale && !sample_keys[i].scale->value)
            problems.add(fmt::format("sample[{}].scale", i), "must be one number; only a fit takes bounds.");
    }
    model = {{populations.begin(), populations.end()}, label, start_mode};
}

Plan ForwardCase::prepare(const Context& context, Problems& problems) {
    Plan plan = load(context, problems);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (has_levels(i)) plan.files.push_back(levels_file(i));
        if (std::isfinite(expected_divisions(model, samples[i].dilution))) continue;
        problems.add(fmt::format("sample[{}].time", i),
                     "allows absurdly many divisions: over {} generations. Check the units of the cycle times, or set "
                     "a threshold below which cells are not followed.",
                     deepest_generation);
    }
    problems.raise();
    return plan;
}

void ForwardCase::write_levels(std::size_t sample, const std::vector<Histogram>& levels, Outcome& outcome) {
    std::vector<CuProCellLevel> rows;
    for (std::size_t i = 0; i < levels[0].rows().size(); ++i) {
        CuProCellLevel& row = rows.emplace_back(CuProCellLevel{levels[0].rows()[i].level, {}});
        for (const Histogram& population : levels) row.counts.push_back(population.rows()[i].count);
    }
    outcome.tables[levels_file(sample)] = cuprocell_histogram(rows);
}

}  // namespace vivace::proliferation
