#pragma once

// All that passes between the program and a compiled plug-in, which links to nothing of ours.

#include <cstddef>

namespace vivace {

inline constexpr int plugin_version = 1;

enum class PluginKind : int { cell_model, behavior };

/// Named numbers and their defaults. `text` is the declaration as it was typed: "a = 1, b = 2".
struct PluginNumbers {
    const char* text;
    const double* values;
    std::size_t count;
};

/// One of an agent's behaviors, and the range that a plug-in keeps it in.
struct PluginBehavior {
    const char* name;
    double lowest, highest;
};

/// Runs a whole kernel on the elements from `first` up to `end`: on the calling thread, or queued on its GPU.
/// `arguments` is the struct that the model defines for that kernel. Returns null, or why it could not start.
using PluginKernel = const char*(const void* arguments, std::size_t first, std::size_t end);

/// What there is to a cardiac cell model beside its kernels. See models/cardiac/ionic/cell_equations.hpp.
struct PluginCell {
    PluginNumbers currents;
    bool has_layers, is_adaptive;
    int gate_count, chain_count;

    std::size_t constant_count;  ///< of the numbers that its kernels read in place of the parameters
    void (*derive)(const double* parameters, int layer, double* constants);
    /// Of a state as it is stored, with the voltage first.
    void (*find_currents)(const double* state, const double* constants, double* currents);
};

/// What a plug-in's one exported function, `vivace_plugin`, returns.
struct PluginTable {
    int version;
    PluginKind kind;
    PluginNumbers parameters, state;
    PluginKernel* kernels[4];  ///< numbered by the model; null where the plug-in has no use for one

    PluginCell cell;

    // Of a behavior:
    std::size_t signal_count, behavior_count;
    const char* const* signals;
    const PluginBehavior* behaviors;
};

}  // namespace vivace
