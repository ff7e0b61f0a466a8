#include "vivace/models/cardiac/setup/try_cells.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/monodomain/limits.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {
namespace {

void warn_of_model(const IonicModel& model, const SubstrateKeys& keys, double dt, Log& log) {
    const CellDescription& cell = model.description();
    if (dt >= default_time_step && !cell.limits.caution.empty()) log.warn("{}: {}", cell.title, cell.limits.caution);
    for (const Drug& drug : keys.medication.drugs) {
        for (const auto& [name, block] : drug.block) {
            if (!model.find_parameter(name))
                log.warn("the drug \"{}\" blocks {}, which {} does not have.", drug.name, name, cell.title);
        }
    }
}

/// A plug-in's limits were found with its own parameters, and may not hold with others.
void fit_lazy_steps(TissueNumerics& numerics, std::span<const CellKind> cells, double dt, const Context& context) {
    for (const CellKind& cell : cells) {
        const CellDescription& model = cell.model->description();
        const bool is_as_written =
            cell.parameters == model.defaults && (cell.type == WallLayer::unnamed || !model.has_layers);
        if (model.is_built_in || is_as_written || numerics.lazy_steps == 1) continue;
        const auto search = [&] { return lower_limits(model.limits, cell, dt, context); };
        numerics.keep_within(*prepare_once(context, {values_of(cell), dt}, search), dt);
    }
}

}  // namespace

TrialBeats try_cells(SubstrateKeys& keys, double dt, Thresholds& thresholds, std::string_view levels,
                     const Context& context, Problems& problems) {
    for (std::size_t i = 0; i < keys.parameter_maps.size(); ++i)
        keys.parameter_maps[i].load(keys.cells(), fmt::format("parameter_map[{}]", i), context, problems);
    problems.raise();
    const std::vector<CellKind> cells = keys.extreme_cells();
    for (const IonicModel* model : models_of(cells)) {
        model->kernels(context.device);
        warn_of_model(*model, keys, dt, context.log);
    }
    TrialBeats trial(cells, keys.numerics, context);
    if (!problems.given(key_path(levels, "repolarization"))) trial.fit_repolarization(thresholds, dt);
    trial.check_time_step(dt, problems);
    problems.raise();
    if (!problems.given("numerics.lazy_steps") && !problems.given("numerics.resting_steps"))
        fit_lazy_steps(keys.numerics, cells, dt, context);
    return trial;
}

}  // namespace vivace::cardiac
