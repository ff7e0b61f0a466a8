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

std::vector<double> Observables::histogram() const {
    std::vector<double> total(by_bin.at(0).size());
    for (const auto& part : by_bin) add_scaled(total, 1, part);
    return total;
}

void Observables::add(const Observables& other, double factor) {
    for (const auto list : {&Observables::by_bin, &Observables::by_generation}) {
        (this->*list).resize((other.*list).size());
        for (std::size_t k = 0; k < (other.*list).size(); ++k) {
            std::vector<double>& sum = (this->*list)[k];
            sum.resize(std::max(sum.size(), (other.*list)[k].size()));
            add_scaled(sum, factor, (other.*list)[k]);
        }
    }
}

Columns descendants(const PopulationModel& model, const PopulationModel& anchor, double time, int last,
                    Resolution resolution) {
    Columns all;
    all.reserve(model.populations.size());
    for (const Population& population : model.populations) {
        const Method method = method_for(anchor.populations[all.size()], anchor.start, time, resolution);
        all.push_back(
            cells_per_founder(population, time, division_chances(population, model.start, time, last, method)));
        for (double& cells : all.back()) cells *= population.share;
    }
    return all;
}

Observables expected_observables(const PopulationModel& model, const Dilution& dilution, Resolution resolution) {
    const int last = dilution.last_visible(model.label);
    Observables observables{{}, descendants(model, model, dilution.time(), last, resolution)};
    std::size_t generations = 0;
    for (const auto& cells : observables.by_generation) generations = std::max(generations, cells.size());
    const Columns columns = dilution.columns(model.label, static_cast<int>(generations) - 1);
    for (std::vector<double>& cells : observables.by_generation) {
        std::vector<double>& counts = observables.by_bin.emplace_back(columns[0].size());
        for (std::size_t g = 0; g < cells.size(); ++g) {
            add_scaled(counts, cells[g], columns[g]);
            cells[g] *= sum_of(columns[g]);
        }
    }
    return observables;
}

double expected_divisions(const PopulationModel& model, const Dilution& dilution) {
    const Histogram& founders = dilution.founders();
    const int last = dilution.last_visible(model.label);
    double divisions = 0;
    for (const Population& population : model.populations) {
        if (population.share == 0) continue;
        const std::vector<double> chances = chances_of(population, model.start, dilution.time(), last);
        if (runs_too_deep(chances)) return std::numeric_limits<double>::infinity();
        for (int g = 0; g < last && g + 1 < std::ssize(chances); ++g) {
            const auto ends_here = [&](const Histogram::Row& row) {
                return dilution.last_visible(row.level, model.label) <= g;
            };
            const auto ended = std::ranges::partition_point(founders.rows(), ends_here) - founders.rows().begin();
            divisions += (founders.cells() - founders.cells_before(ended)) * population.share *
                         std::pow(2 * (1 - population.newborn_loss), g) * chances[g + 1];
        }
    }
    return divisions;
}

double expected_living(const PopulationModel& model, const Dilution& dilution, Resolution resolution) {
    for (const Population& population : model.populations) {
        if (runs_too_deep(chances_of(population, model.start, dilution.time(), deepest_generation)))
            return std::numeric_limits<double>::quiet_NaN();
    }
    double cells = 0;
    for (const auto& part : descendants(model, model, dilution.time(), deepest_generation, resolution))
        cells += sum_of(part);
    return cells * dilution.founders().cells();
}

}  // namespace vivace::proliferation
