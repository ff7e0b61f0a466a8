#include "vivace/models/agents/tissue/plugins.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"

namespace vivace::agents {

Plugins::Plugins(const CompiledModel& model, const Context& context)
    : model_(model), device_(context.device), ranks_(context.ranks), failure_(device_, std::vector{no_cell}) {
    plugins_.reserve(model.plugins.size());
    for (const CompiledPlugin& each : model.plugins) {
        plugins_.push_back({each,
                            each.code.on(device_),
                            {device_, each.code.parameters()},
                            {device_, each.signals},
                            {device_, each.columns},
                            {}});
    }
}

PluginStep Plugins::arguments(OnDevice& plugin, const SignalReader& reader) {
    return {reader,
            plugin.compiled.type,
            model_.dt * model_.phenotype_every,
            plugin.parameters.view(),
            plugin.signals.view(),
            plugin.columns.view(),
            plugin.remembered.view(),
            failure_.view(),
            {},
            0};
}

void Plugins::run(OnDevice& plugin, PluginStep::Kernel kernel, const PluginStep& arguments, std::size_t count) const {
    plugin.kernels.run(kernel, &arguments, 0, count);
    const std::uint64_t cell = std::ranges::min(all_gather(ranks_, failure_.download()[0]));
    if (cell == no_cell) return;
    throw NumericalError(
        "at {:.6g} min the plug-in of type {} gave NaN or infinity for cell {}. Look for a division "
        "by zero, or a rate too fast for time.phenotype_step.",
        arguments.tissue.time, model_.vocabulary.types()[plugin.compiled.type], cell);
}

void Plugins::step(const SignalReader& reader, std::size_t cells, std::size_t rows) {
    for (OnDevice& plugin : plugins_) {
        if (!plugin.compiled.reads_neighbors()) continue;
        make_room(plugin.remembered, device_, rows * plugin.compiled.code.state_names().size());
        const PluginStep all = arguments(plugin, reader);
        plugin.kernels.run(PluginStep::remember, &all, 0, rows);
    }
    for (OnDevice& plugin : plugins_) run(plugin, PluginStep::step, arguments(plugin, reader), cells);
}

void Plugins::divide(const TissueView& tissue, View<const std::int32_t> mothers, std::size_t count,
                     std::size_t first_daughter) {
    for (OnDevice& plugin : plugins_) {
        PluginStep divisions = arguments(plugin, {tissue, {}});
        divisions.mothers = mothers;
        divisions.first_daughter = first_daughter;
        run(plugin, PluginStep::divide, divisions, count);
    }
}

}  // namespace vivace::agents
