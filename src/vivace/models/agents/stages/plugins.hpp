#pragma once

#include "vivace/models/agents/phenotype/plugin_step.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// The types' plug-ins. Their state is custom variables, so the cells carry it like any other.
/// It throws NumericalError if one gives a number that is not finite.
class PluginsStage final : public Stage {
public:
    explicit PluginsStage(const Tissue& tissue);
    static bool is_needed(const CompiledModel& model) { return !model.plugins.empty(); }

    void run(Tissue& tissue) override;
    void after_divisions(Tissue& tissue, const Divisions& divisions) override;

private:
    struct OnDevice {
        const CompiledPlugin& compiled;
        PluginKernels kernels;
        Buffer<double> parameters;
        Buffer<Signal> signals;
        Buffer<int> columns;
        Buffer<double> remembered;
    };
    PluginStep arguments_of(OnDevice& plugin, Tissue& tissue, const Divisions& divisions = {});
    void throw_if_failed(const OnDevice& plugin, Tissue& tissue) const;

    std::vector<OnDevice> plugins_;
    Buffer<std::uint64_t> failure_;
};

}  // namespace vivace::agents
