#include "vivace/models/proliferation/branching/observables.hpp"

namespace vivace::proliferation {
namespace {

std::vector<double> chances_of(const Population& population, Start start, double time, int last) {
    return division_chances(population, start, time, last, method_for(population, start, time, fast_resolution));
}

/// Whether cells beyond the deepest generation would add noticeably to those before it.
bool runs_too_deep(const std::vector<double>& chances) {
    if (std::ssize(chances) < deepest_generation + 2) return false;
    double cells = 0;
    for (int g = 0; g <= deepest_generation; ++g) cells += std::ldexp(chances[g], g);
    return std::ldexp(chances.back(), deepest_generation + 1) > 1e-6 * cells;
}

}  // namespace

std::vector<double> Census::histogram() const {
    std::vector<double> total(by_bin.at(0).size());
    for (const auto& part : by_bin) add_scaled(total, 1, part);
    return total;
}

void Census::add(const Census& other, double factor) {
    for (const auto list : {&Census::by_bin, &Census::by_generation}) {
        (this->*list).resize((other.*list).size());
        for (std::size_t k = 0; k < (other.*list).size(); ++k) {
            std::vector<double>& sum = (this->*list)[k];
            sum.resize(std::max(sum.size(), (other.*list)[k].size()));
            add_scaled(sum, factor, (other.*list)[k]);
        }
    }
}

Columns descendants(const Hypothesis& hypothesis, const Hypothesis& anchor, double time, int last,
                    Resolution resolution) {
    Columns all;
    all.reserve(hypothesis.populations.size());
    for (const Population& population : hypothesis.populations) {
        const Method method = method_for(anchor.populations[all.size()], anchor.start, time, resolution);
        all.push_back(
            cells_per_founder(population, time, division_chances(population, hypothesis.start, time, last, method)));
        for (double& cells : all.back()) cells *= population.share;
    }
    return all;
}

Census expected_census(const Hypothesis& hypothesis, const Dilution& dilution, Resolution resolution) {
    const int last = dilution.last_visible(hypothesis.label);
    Census census{{}, descendants(hypothesis, hypothesis, dilution.time(), last, resolution)};
    std::size_t generations = 0;
    for (const auto& cells : census.by_generation) generations = std::max(generations, cells.size());
    const Columns columns = dilution.columns(hypothesis.label, static_cast<int>(generations) - 1);
    for (std::vector<double>& cells : census.by_generation) {
        std::vector<double>& counts = census.by_bin.emplace_back(columns[0].size());
        for (std::size_t g = 0; g < cells.size(); ++g) {
            add_scaled(counts, cells[g], columns[g]);
            cells[g] *= sum_of(columns[g]);
        }
    }
    return census;
}

double expected_divisions(const Hypothesis& hypothesis, const Dilution& dilution) {
    const Histogram& founders = dilution.founders();
    const int last = dilution.last_visible(hypothesis.label);
    double divisions = 0;
    for (const Population& population : hypothesis.populations) {
        if (population.share == 0) continue;
        const std::vector<double> chances = chances_of(population, hypothesis.start, dilution.time(), last);
        if (runs_too_deep(chances)) return std::numeric_limits<double>::infinity();
        for (int g = 0; g < last && g + 1 < std::ssize(chances); ++g) {
            const auto ends_here = [&](const Histogram::Row& row) {
                return dilution.last_visible(row.level, hypothesis.label) <= g;
            };
            const auto ended = std::ranges::partition_point(founders.rows(), ends_here) - founders.rows().begin();
            divisions += (founders.cells() - founders.cells_before(ended)) * population.share *
                         std::pow(2 * (1 - population.newborn_loss), g) * chances[g + 1];
        }
    }
    return divisions;
}

double expected_living(const Hypothesis& hypothesis, const Dilution& dilution, Resolution resolution) {
    for (const Population& population : hypothesis.populations) {
        if (runs_too_deep(chances_of(population, hypothesis.start, dilution.time(), deepest_generation)))
            return std::numeric_limits<double>::quiet_NaN();
    }
    double cells = 0;
    for (const auto& part : descendants(hypothesis, hypothesis, dilution.time(), deepest_generation, resolution))
        cells += sum_of(part);
    return cells * dilution.founders().cells();
}

}  // namespace vivace::proliferation
