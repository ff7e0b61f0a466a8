// Lateral inhibition after Collier et al. (1996): Delta on a cell's neighbors turns on its Notch, which turns off its
// own Delta. Our additions are the noise, and that cells with Notch divide where there is room.

#include <vivace/plugin/v1.hpp>

using namespace vivace;

struct DeltaNotch {
    VIVACE_PARAMETERS(lifetime = 60, half_delta = 0.1, half_notch = 0.1, noise = 0.02, division_rate = 0.002);
    VIVACE_STATE(notch = 1, delta = 1);
    VIVACE_SIGNALS(neighbors = "contact with live cell");
    VIVACE_BEHAVIORS(cycle_entry = {"cycle entry", 0, 1});
    static constexpr bool reads_neighbors = true;

    VIVACE_INLINE static void step(auto& y, const auto& p, auto& cell) {
        const double total = cell.sum_neighbors([](const auto& other) { return other.delta; });
        const double seen = cell.signals.neighbors > 0 ? total / cell.signals.neighbors : 0;
        const double notch = square(seen) / (square(seen) + square(p.half_delta));
        const double delta = (1 + p.noise * (2 * cell.uniform() - 1)) / (1 + square(y.notch / p.half_notch));

        const double progress = -math::expm1(-cell.dt / p.lifetime);
        y.notch += progress * (notch - y.notch);
        y.delta += progress * (delta - y.delta);
        cell.behaviors.cycle_entry = cell.signals.neighbors < 4 ? p.division_rate * y.notch : 0;
    }

    // Both start as copies. One of them, by lot, keeps the Delta.
    VIVACE_INLINE static void divide(auto& mother, auto& daughter, const auto&, const auto& random) {
        (random.uniform() < 0.5 ? mother : daughter).delta = 0;
    }
};

VIVACE_AGENT_BEHAVIOR(DeltaNotch);
