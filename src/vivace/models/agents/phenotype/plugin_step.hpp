#pragma once

#include "vivace/models/agents/phenotype/rules.hpp"

namespace vivace::agents {

/// What the kernels of a type's plug-in (plugin/behavior.hpp) are given.
struct PluginStep : SignalReader {
    /// In the plug-in's table. `remember` copies the state of every row, ghosts too, for its neighbors to read.
    enum Kernel { remember, step, divide };

    int type;
    double dt;
    View<const double> parameters;
    View<const Signal> signals;
    View<const int> columns;  ///< of its state, and then of its behaviors
    View<double> remembered;
    View<std::uint64_t> failure;  ///< the lowest id of a cell for which it gave a number that is not finite

    // For `divide`:
    View<const std::int32_t> mothers;
    std::size_t first_daughter;
};

}  // namespace vivace::agents
