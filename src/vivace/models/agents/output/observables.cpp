#include "vivace/models/agents/output/observables.hpp"

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {
namespace {

/// How some cells lie around their own centroid.
struct Cluster {
    Vec3 centroid{};
    CellSums sums;
    double gyration = 0;
    Profile profile;
    std::vector<std::int64_t> by_phase;  ///< by type, then phase
};

/// Collective. `level_units` are the substances' in the integer sums.
Cluster measure_cluster(Tissue& tissue, Selection selection, std::int64_t cells,
                        const std::vector<double>& level_units) {
    const CompiledModel& model = tissue.model();
    const Device device = tissue.context().device;
    const Communicator& ranks = tissue.context().ranks;
    const TissueView view = tissue.view();
    const std::size_t own = tissue.cells().size();
    const double per_cell = 1 / static_cast<double>(std::max<std::int64_t>(cells, 1));

    Cluster cluster;
    cluster.sums = all_sum(ranks, reduce(device, own, SumCells{.cells = view.cells, .selection = selection}));
    for (int axis = 0; axis < 3; ++axis) cluster.centroid[axis] = cluster.sums.position[axis].value() * per_cell;
    const SumSpread distances{.cells = view.cells, .selection = selection, .centroid = cluster.centroid};
    const Spread spread = all_sum(ranks, reduce(device, own, distances));
    cluster.gyration = std::sqrt(spread.squares.value() * per_cell);

    Profile& profile = cluster.profile;
    const double farthest = std::max(spread.distance.high, 0.0);
    profile.width = std::max(farthest / Profile::shells, radius_of(model.types[std::max(selection.type, 0)].volume()));
    const std::size_t phases = model.types.size() * phase_count;
    const std::size_t per_shell = Profile::counts + level_units.size();
    Buffer<std::int64_t> counted(device, phases + Profile::shells * per_shell);
    const Buffer<double> units(device, level_units);
    for_each(device, own,
             CountCells{.tissue = view,
                        .selection = selection,
                        .centroid = cluster.centroid,
                        .per_shell = 1 / profile.width,
                        .level_units = units.view(),
                        .by_phase = counted.view(),
                        .by_shell = counted.view() + phases});
    std::vector<std::int64_t> counts(counted.size());
    const std::vector<std::int64_t> of_ranks = all_join(ranks, counted.download());
    for (std::size_t i = 0; i < of_ranks.size(); ++i) counts[i % counts.size()] += of_ranks[i];
    profile.levels.resize(level_units.size());
    for (int shell = 0; shell < Profile::shells && shell * profile.width <= farthest; ++shell) {
        const std::int64_t* row = &counts[phases + shell * per_shell];
        std::copy_n(row, Profile::counts, profile.cells.emplace_back().begin());
        for (std::size_t s = 0; s < level_units.size(); ++s)
            profile.levels[s].push_back(static_cast<double>(row[Profile::counts + s]) / level_units[s] /
                                        static_cast<double>(row[Profile::all]));
    }
    counts.resize(phases);
    cluster.by_phase = std::move(counts);
    return cluster;
}

}  // namespace

double Profile::core_radius(Count kind) const {
    // The radius that puts the fewest cells on the wrong side.
    double lead = 0;
    double best = 0;
    double radius = 0;
    for (std::size_t shell = 0; shell < cells.size(); ++shell) {
        lead += 2 * cells[shell][kind] - cells[shell][all];
        if (lead > best) {
            best = lead;
            radius = static_cast<double>(shell + 1) * width;
        }
    }
    return radius;
}

Observables measure_observables(Tissue& tissue) {
    tissue.refresh();
    const CompiledModel& model = tissue.model();
    const Ledger& ledger = tissue.ledger();
    const int substances = model.vocabulary.number().substances;
    std::vector<Substance::Summary> summaries;
    std::vector<double> level_units;
    for (int s = 0; s < substances; ++s) {
        const Substance::Summary& levels = summaries.emplace_back(tissue.substance(s).summary());
        level_units.push_back(std::ldexp(1.0, 28 - std::ilogb(std::max({levels.max, -levels.min, 1e-200}))));
    }

    const Cluster whole = measure_cluster(tissue, {Selection::all}, ledger.cells(), level_units);
    Observables observables{.readings = {}, .centroid = whole.centroid, .profile = whole.profile};
    const auto count = [&](std::vector<std::string> path, std::int64_t value) {
        observables.readings.push_back({std::move(path), static_cast<double>(value), true});
    };
    const auto measure = [&](std::vector<std::string> path, double value) {
        observables.readings.push_back({std::move(path), value, false});
    };
    const auto in_phases = [&](int first, int end, std::size_t first_type, std::size_t end_type) {
        std::int64_t sum = 0;
        for (std::size_t type = first_type; type < end_type; ++type) {
            for (int phase = first; phase < end; ++phase) sum += whole.by_phase[type * phase_count + phase];
        }
        return sum;
    };
    const auto measure_radii = [&](std::vector<std::string> path, const Cluster& cluster) {
        const double outer =
            cluster.gyration * std::sqrt(1 + 2.0 / model.space.dimensions);  // of a uniform ball or disc
        path.emplace_back();
        for (const auto& [key, radius] :
             {std::pair{"radius_of_gyration", cluster.gyration},
              {"outer_radius", outer},
              {"arrested_radius", std::min(cluster.profile.core_radius(Profile::arrested), outer)},
              {"necrotic_radius", std::min(cluster.profile.core_radius(Profile::necrotic), outer)}}) {
            path.back() = key;
            measure(path, radius);
        }
    };
    count({"cells"}, ledger.cells());
    count({"live"}, in_phases(0, apoptotic, 0, model.types.size()));
    count({"apoptotic"}, in_phases(apoptotic, swelling, 0, model.types.size()));
    count({"necrotic"}, in_phases(swelling, phase_count, 0, model.types.size()));
    count({"births"}, ledger.births);
    count({"deaths"}, ledger.apoptoses + ledger.necroses);
    count({"removed"}, ledger.removed);
    count({"eaten"}, ledger.eaten);
    count({"absorbed"}, ledger.absorbed);
    const double per_cell = 1 / static_cast<double>(std::max<std::int64_t>(ledger.cells(), 1));
    measure({"volume"}, whole.sums.volume.value());
    measure({"mean_pressure"}, whole.sums.pressure.value() * per_cell);
    measure_radii({}, whole);
    for (std::size_t type = 0; type < model.types.size(); ++type) {
        const std::string& name = model.vocabulary.types()[type];
        count({"types", name, "live"}, in_phases(0, apoptotic, type, type + 1));
        count({"types", name, "dead"}, in_phases(apoptotic, phase_count, type, type + 1));
        for (int phase = 0; phase < model.types[type].phases && model.types[type].phases > 1; ++phase)
            count({"types", name, "phase_" + std::to_string(phase)}, in_phases(phase, phase + 1, type, type + 1));
        const std::int64_t cells = in_phases(0, phase_count, type, type + 1);
        measure_radii({"types", name}, cells == 0 ? Cluster()
                                       : model.types.size() == 1
                                           ? whole
                                           : measure_cluster(tissue, {static_cast<int>(type)}, cells, level_units));
    }
    for (int s = 0; s < substances; ++s) {
        const auto [min, mean, max, total] = summaries[s];
        for (const auto& [key, value] : {std::pair{"min", min}, {"mean", mean}, {"max", max}, {"total", total}})
            measure({"substances", model.substances[s].name, key}, value);
    }
    return observables;
}

}  // namespace vivace::agents
