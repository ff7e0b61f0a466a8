#pragma once

// Version 1 of the interface for plug-ins: the one header of ours that a plug-in includes. See docs/plugins.md.
//
// Arithmetic is + - * /, math::exp, expm1, log and pow, square, cube, multiply_add and select. In a cell model a
// number is a SIMD batch, which also has sqrt, abs, min and max; in a behavior it is a double.

#include "vivace/core/math.hpp"
#include "vivace/device/batch.hpp"
#include "vivace/engine/plugins/members.hpp"

/// What an agent senses, in the words of its rules: VIVACE_SIGNALS(crowd = "contact with live cell");
#define VIVACE_SIGNALS(...) VIVACE_MEMBERS(Signals, __VA_ARGS__)
/// What it decides, and within which bounds: VIVACE_BEHAVIORS(speed = {"migration speed", 0, 2});
#define VIVACE_BEHAVIORS(...) VIVACE_MEMBERS(Behaviors, __VA_ARGS__)

/// The last line of a cardiac cell model. `dy` starts at zero, and is in 1/ms.
///
///     VIVACE_INLINE static void rates(const auto& y, const auto& p, auto& dy, const auto& step);
///     VIVACE_INLINE static void gates(const auto& y, const auto& p, auto& dy, const auto& step);  // optional
///     static std::array<double, N> derive(const Parameters<double>& p);  // optional; `p` is then this array
///
/// models/cardiac/ionic/cell_equations.hpp has all that a model may declare.
#define VIVACE_CELL_MODEL(Model) VIVACE_EXPORT(Model, cell_model)

/// The last line of an agent's behavior.
///
///     VIVACE_INLINE static void step(auto& y, const auto& p, auto& cell);
///     VIVACE_INLINE static void divide(auto& mother, auto& daughter, const auto& p, const auto& random);  // optional
///     static constexpr bool reads_neighbors = true;  // optional
#define VIVACE_AGENT_BEHAVIOR(Model) VIVACE_EXPORT(Model, behavior)

#define VIVACE_EXPORT(Model, kind) \
    using VivacePlugin = Model;    \
    inline constexpr vivace::PluginKind vivace_plugin_kind = vivace::PluginKind::kind

namespace vivace {

/// A branch between two plain numbers, such as parameters.
template <int Bytes, int N, Scalar A, Scalar B>
VIVACE_INLINE auto select(const Mask<Bytes, N>& condition, A if_true, B if_false) {
    using V = Batch<std::conditional_t<Bytes == sizeof(float), float, double>, N>;
    return select(condition, V(if_true), V(if_false));
}

/// In select(condition, 0, 0.5) the whole number must not decide the type.
template <std::integral A, std::floating_point B> VIVACE_INLINE B select(bool condition, A if_true, B if_false) {
    return condition ? static_cast<B>(if_true) : if_false;
}

/// The voltage, kept a hair's breadth from one at which a formula is 0/0. Nearer than that, rounding would cost
/// more digits than the shift does.
template <class V> VIVACE_INLINE V away_from(const V& voltage, const std::type_identity_t<V>& singular) {
    constexpr double gap = sizeof(LaneOf<V>) == sizeof(float) ? 0.01 : 1e-6;  // mV
    return select(abs(voltage - singular) < gap, singular + gap, voltage);
}

}  // namespace vivace
