#include "vivace/models/agents/stages/plugins.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"

namespace vivace::agents {

PluginsStage::PluginsStage(const Tissue& tissue) : failure_(tissue.device(), std::vector{no_cell}) {
    const Device device = tissue.device();
    for (const CompiledPlugin& plugin : tissue.model().plugins) {
        plugins_.push_back({.compiled = plugin,
                            .kernels = plugin.code.on(device),
                            .parameters = {device, plugin.code.parameters()},
                            .signals = {device, plugin.signals},
                            .columns = {device, plugin.columns},
                            .remembered = {}});
    }
}

PluginStep PluginsStage::arguments_of(OnDevice& plugin, Tissue& tissue, const Divisions& divisions) {
    PluginStep arguments{};
    arguments.tissue = tissue.view();
    arguments.neighbor_list = tissue.neighbors().view();
    arguments.type = plugin.compiled.type;
    arguments.dt = tissue.model().phenotype_dt();
    arguments.parameters = plugin.parameters.view();
    arguments.signals = plugin.signals.view();
    arguments.columns = plugin.columns.view();
    arguments.remembered = plugin.remembered.view();
    arguments.failure = failure_.view();
    arguments.mothers = divisions.mothers;
    arguments.first_daughter = divisions.first_daughter;
    return arguments;
}

void PluginsStage::throw_if_failed(const OnDevice& plugin, Tissue& tissue) const {
    const std::uint64_t cell = std::ranges::min(all_gather(tissue.context().ranks, failure_.download()[0]));
    if (cell == no_cell) return;
    throw NumericalError(
        "at {:.6g} min the plug-in of type {} gave NaN or infinity for cell {}. Look for a division "
        "by zero, or a rate too fast for time.phenotype_step.",
        tissue.view().time, tissue.model().vocabulary.types()[plugin.compiled.type], cell);
}

void PluginsStage::run(Tissue& tissue) {
    if (!tissue.phenotype_is_due()) return;
    const Timer timer = tissue.time(Timing::phenotype);
    for (OnDevice& plugin : plugins_) {
        if (!plugin.compiled.reads_neighbors()) continue;
        make_room(plugin.remembered, tissue.device(), tissue.rows() * plugin.compiled.code.state_names().size());
        const PluginStep arguments = arguments_of(plugin, tissue);
        plugin.kernels.run(PluginStep::remember, &arguments, 0, tissue.rows());
    }
    for (OnDevice& plugin : plugins_) {
        const PluginStep arguments = arguments_of(plugin, tissue);
        plugin.kernels.run(PluginStep::step, &arguments, 0, tissue.cells().size());
        throw_if_failed(plugin, tissue);
    }
}

void PluginsStage::after_divisions(Tissue& tissue, const Divisions& divisions) {
    for (OnDevice& plugin : plugins_) {
        const PluginStep arguments = arguments_of(plugin, tissue, divisions);
        plugin.kernels.run(PluginStep::divide, &arguments, 0, divisions.count);
        throw_if_failed(plugin, tissue);
    }
}

}  // namespace vivace::agents
