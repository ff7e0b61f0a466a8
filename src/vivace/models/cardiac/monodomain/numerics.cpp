#include "vivace/models/cardiac/monodomain/numerics.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace vivace::cardiac {
namespace {

constexpr int most_lazy_steps = 100;  // a cell's phase is one signed byte

}  // namespace

int lazy_steps_within(double time, double step) {
    return static_cast<int>(std::clamp<double>(2 * std::round(time / step / 2 + 1e-9), 1, most_lazy_steps));
}

int resting_steps_within(double time, int lazy_steps, double step) {
    const int most = static_cast<int>(std::min<double>(time / step + 1e-9, most_lazy_steps));
    return lazy_steps * (lazy_steps > 1 ? std::clamp(most / lazy_steps, 1, 4) : 1);
}

void CellNumerics::declare(Keys& keys) {
    keys.add("method", method,
             "Forward Euler; Rush-Larsen for all gates, or for m alone; or first-order generalized Rush-Larsen.")
        .choices({"fe", "rl", "lrl", "grl1"});
    keys.add("precision", precision, "Single when fast, double for reference.").choices({"single", "double"});
    keys.add("lazy_steps", lazy_steps,
             "A quiet cell is evaluated only every so many steps. When fast, tissue takes those in 0.4 ms, or fewer if "
             "its cells need that; otherwise 1.")
        .at_least(1)
        .at_most(most_lazy_steps);
    keys.add("lazy_tolerance", lazy_tolerance, "A cell is quiet until its voltage has moved by this much.")
        .unit("mV")
        .at_least(0)
        .at_most(5);
    keys.add("lazy_error", lazy_error, "Or until the trend of its current has bent the voltage by about this much.")
        .unit("mV")
        .at_least(0)
        .at_most(1);
    keys.add("step_check", step_check, "Refuse a time step that distorts the cell's action potential.");
}

void CellNumerics::settle(const IonicModel& model, Accuracy accuracy, double step, double lazy_time,
                          Problems& problems) {
    CellLimits limits = model.description().limits;
    limits.lazy_time = std::min(limits.lazy_time, lazy_time);
    settle(limits, accuracy, step);
    check_method(model, problems);
}

void CellNumerics::settle(const CellLimits& limits, Accuracy accuracy, double step) {
    const bool fast = accuracy == Accuracy::fast;
    if (!precision) precision = fast && limits.is_single ? Precision::single : Precision::full;
    if (!lazy_steps) lazy_steps = fast && method == Method::rl ? lazy_steps_within(limits.lazy_time, step) : 1;
}

void CellNumerics::check_method(const IonicModel& model, Problems& problems) const {
    if (!model.description().has_every_method && method != Method::rl) {
        problems.add("numerics.method", "must be \"rl\" for {}, which says itself how each state is stepped.",
                     model.description().title);
    }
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
             "Like lazy_steps, and a multiple of it, for a cell below -75 mV. When fast, those in 1.6 ms for TP06, and "
             "in 0.8 ms or fewer for other cells.")
        .at_least(1)
        .at_most(most_lazy_steps);
    keys.add("coasting_tolerance", coasting_tolerance,
             "A cell whose dV/dt has changed by less than this takes 0.4 ms in one macro-step, diffusion and "
             "all. 0.1 when fast; 0 for never.")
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

void TissueNumerics::settle(std::span<const CellKind> cells, Accuracy accuracy, double step, Problems& problems) {
    CellLimits limits = cells.front().model->description().limits;
    for (const CellKind& cell : cells) {
        const CellLimits& own = cell.model->description().limits;
        limits.lazy_time = std::min(limits.lazy_time, own.lazy_time);
        limits.resting_time = std::min(limits.resting_time, own.resting_time);
        limits.is_single = limits.is_single && own.is_single;
    }
    const bool is_open = !lazy_steps;
    CellNumerics::settle(limits, accuracy, step);
    while (is_open && resting_steps && *resting_steps % *lazy_steps != 0) --*lazy_steps;
    for (const IonicModel* model : models_of(cells)) check_method(*model, problems);
    const bool fast = accuracy == Accuracy::fast;
    if (!capacity_floor) capacity_floor = fast ? 0.01 : 0;
    if (!coasting_tolerance) coasting_tolerance = fast ? fast_coasting_tolerance : 0;
    if (!resting_steps) resting_steps = resting_steps_within(fast ? limits.resting_time : 0, *lazy_steps, step);
    if (*resting_steps % *lazy_steps != 0 || (*lazy_steps == 1 && *resting_steps > 1 && method != Method::rl))
        problems.add("numerics.resting_steps", "must be a multiple of lazy_steps, {}, and needs the method \"rl\".",
                     *lazy_steps);
}

void TissueNumerics::keep_within(const CellLimits& limits, double step) {
    lazy_steps = std::min(lazy_steps.value(), lazy_steps_within(limits.lazy_time, step));
    const double resting_time = std::min(resting_steps.value() * step, limits.resting_time);
    resting_steps = resting_steps_within(resting_time, *lazy_steps, step);
}

void migrate_numerics(Json& stored_case) {
    Json& numerics = stored_case["numerics"];
    if (numerics.is_object() && !numerics.contains("step_check")) numerics["step_check"] = false;
    if (numerics.contains("lazy_error")) return;
    const auto forget_layer = [](Json& owner) {
        if (owner.contains("cell") && owner["cell"].contains("plugin")) owner["cell"].erase("type");
    };
    forget_layer(stored_case);
    if (stored_case.contains("region")) std::ranges::for_each(stored_case["region"], forget_layer);
}

}  // namespace vivace::cardiac
