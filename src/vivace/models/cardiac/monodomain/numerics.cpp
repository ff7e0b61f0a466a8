#include "vivace/models/cardiac/monodomain/numerics.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace vivace::cardiac {
namespace {

constexpr int most_lazy_steps = 100;  // a cell's phase is one signed byte

}  // namespace

void CellNumerics::declare(Keys& keys) {
    keys.add("method", method,
             "Forward Euler; Rush-Larsen for all gates, or for m alone; or first-order generalized Rush-Larsen.")
        .choices({"fe", "rl", "lrl", "grl1"});
    keys.add("precision", precision, "Single when fast, double for reference.").choices({"single", "double"});
    keys.add("lazy_steps", lazy_steps,
             "A quiet cell is evaluated only every so many steps. When fast, tissue of the built-in cell takes those "
             "in 0.2 ms; otherwise 1.")
        .at_least(1)
        .at_most(most_lazy_steps);
    keys.add("lazy_tolerance", lazy_tolerance, "A cell is quiet until its voltage has moved by this much.")
        .unit("mV")
        .at_least(0)
        .at_most(5);
    keys.add("step_check", step_check, "Refuse a time step that distorts the cell's action potential.");
}

void CellNumerics::settle(const CellKeys& cell, Accuracy accuracy, double step, double lazy_time, Problems& problems) {
    const bool fast = accuracy == Accuracy::fast;
    if (!precision) precision = fast ? Precision::single : Precision::full;
    if (!lazy_steps) {  // an even number, so that a stiff mesh can take shorter macro-steps
        lazy_steps =
            fast && method == Method::rl && !cell.plugin  // whose error we cannot know
                ? static_cast<int>(std::clamp<double>(2 * std::round(lazy_time / step / 2 + 1e-9), 1, most_lazy_steps))
                : 1;
    }
    if (cell.plugin && method != Method::rl)
        problems.add("numerics.method", "must be \"rl\" for a plug-in, which says itself how each state is stepped.");
    if (*lazy_steps > 1 && method != Method::rl) {
        problems.add("numerics.lazy_steps",
                     "must be 1 unless the method is \"rl\", which alone can catch up on skipped steps.");
    }
}

void TissueNumerics::declare(Keys& keys) {
    keys.add("scheme", scheme, "Finite volumes (the default on tetrahedra) or lumped linear elements.")
        .choices({"fv", "fem"});
    CellNumerics::declare(keys);
    keys.add("resting_steps", resting_steps,
             "Like lazy_steps, and a multiple of it, for a cell below -75 mV. When fast, 4 times that for the built-in "
             "cell.")
        .at_least(1)
        .at_most(most_lazy_steps);
    keys.add("coasting_tolerance", coasting_tolerance,
             "A cell whose dV/dt has changed by less than this takes its lazy_steps in one leap, diffusion and all. "
             "0.1 when fast; 0 for never.")
        .unit("mV/ms")
        .at_least(0)
        .at_most(1);
    keys.add("diffusion_substeps", diffusion_substeps,
             "Diffusion steps in each time step. By default the fewest that are stable.")
        .at_least(1);
    keys.add("capacity_floor", capacity_floor,
             "The share by which diffusion may change in any one place, to keep slivers from setting the sub-steps. "
             "0.01 when fast, else 0.")
        .at_least(0)
        .below(1);
    keys.add("growth_check", growth_check,
             "Look for growing modes of the finite volumes before the run, and repair them.");
}

void TissueNumerics::settle(const CellKeys& cell, Accuracy accuracy, double step, Problems& problems) {
    CellNumerics::settle(cell, accuracy, step, 0.2, problems);
    const bool fast = accuracy == Accuracy::fast;
    if (!capacity_floor) capacity_floor = fast ? 0.01 : 0;
    if (!coasting_tolerance) coasting_tolerance = fast ? 0.1 : 0;
    if (!resting_steps) {
        const bool rests = fast && !cell.plugin && *lazy_steps > 1;
        const int most = std::min(most_lazy_steps, static_cast<int>(std::min(0.8 / step + 1e-9, 1e3)));
        resting_steps = *lazy_steps * (rests ? std::clamp(most / *lazy_steps, 1, 4) : 1);
    }
    if (*resting_steps % *lazy_steps != 0 || (*lazy_steps == 1 && *resting_steps > 1 && method != Method::rl))
        problems.add("numerics.resting_steps", "must be a multiple of lazy_steps, {}, and needs the method \"rl\".",
                     *lazy_steps);
}

void Thresholds::declare(Keys& keys) {
    keys.add("activation", activation, "A rested cell is activated as it rises through this.").unit("mV");
    keys.add("weak_activation", weak_activation,
             "A beat that never reaches `activation` counts from its rise through this. By default -30 mV, if that "
             "lies between the other two levels.")
        .unit("mV");
    keys.add("repolarization", repolarization,
             "A cell is repolarized as it falls through this. In tissue whose cells rest above -78 mV, the default is "
             "12 mV above their rest.")
        .unit("mV");
}

void Thresholds::check(Problems& problems) {
    if (repolarization >= activation)
        return problems.add("repolarization", "must be below the activation threshold, {} mV.", activation);
    const auto is_between = [&](double level) { return level > repolarization && level <= activation; };
    if (!weak_activation) weak_activation = is_between(weak_activation_voltage) ? weak_activation_voltage : activation;
    if (!is_between(*weak_activation)) {
        problems.add("weak_activation", "must be above the repolarization threshold, {} mV, and at most {} mV.",
                     repolarization, activation);
    }
}

void Pulses::declare_timing(Keys& keys) {
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
    keys.add("start", start, "Of the first pulse.").unit("ms").at_least(0);
    keys.add("period", period, "From one pulse to the next.").unit("ms").above(0);
    keys.add("beats", beats, "How many pulses.").at_least(1);
}

void Pulses::check_timing(std::string_view table, double step, Problems& problems) const {
    if (duration < step * (1 - 1e-9))
        problems.add(key_path(table, "duration"), "is shorter than the time step, {} ms.", step);
    if (beats > 1 && duration >= period)
        problems.add(key_path(table, "duration"), "must be shorter than the period, {} ms.", period);
}

bool Pulses::acts_at(std::int64_t step, double dt) const {
    const double beat = std::min(std::floor(((static_cast<double>(step) + 1e-6) * dt - start) / period), beats - 1.0);
    return beat >= 0 && step < step_at(start + beat * period + duration, dt);
}

std::int64_t step_at(double time, double dt) {
    return static_cast<std::int64_t>(std::min(std::ceil(time / dt * (1 - 1e-11)), 1e18));
}

std::vector<double> coupling_intervals(double longest, double shortest, double step) {
    std::vector<double> intervals;
    for (int i = 0; longest - i * step >= shortest - 1e-9; ++i) intervals.push_back(longest - i * step);
    return intervals;
}

void migrate_numerics(Json& stored_case) {
    Json& numerics = stored_case["numerics"];
    if (numerics.is_object() && !numerics.contains("step_check")) numerics["step_check"] = false;
}

void declare_time_step(Keys& keys, double& step) {
    keys.add("step", step, "Of the cell model.").unit("ms").at_least(1e-6).at_most(1);
}

}  // namespace vivace::cardiac
