#pragma once

#include "vivace/engine/context.hpp"
#include "vivace/models/agents/phenotype/plugin_step.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// The types' plug-ins in one tissue. Their state is custom variables, so the cells carry it like any other.
/// Both steps are collective, and throw NumericalError if a plug-in gives a number that is not finite.
class Plugins {
public:
    Plugins(const CompiledModel& model, const Context& context);

    /// Before the phenotype step. `rows` counts the ghosts too.
    void step(const SignalReader& reader, std::size_t cells, std::size_t rows);
    /// After the divisions.
    void divide(const TissueView& tissue, View<const std::int32_t> mothers, std::size_t count,
                std::size_t first_daughter);

private:
    struct OnDevice {
        const CompiledPlugin& compiled;
        PluginKernels kernels;
        Buffer<double> parameters;
        Buffer<Signal> signals;
        Buffer<int> columns;
        Buffer<double> remembered;
    };
    PluginStep arguments(OnDevice& plugin, const SignalReader& reader);
    void run(OnDevice& plugin, PluginStep::Kernel kernel, const PluginStep& arguments, std::size_t count) const;

    const CompiledModel& model_;
    Device device_;
    const Communicator& ranks_;
    std::vector<OnDevice> plugins_;
    Buffer<std::uint64_t> failure_;
};

}  // namespace vivace::agents
