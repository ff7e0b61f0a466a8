#include "vivace/models/cardiac/population/tolerance.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/population/population.hpp"

namespace vivace::cardiac {
namespace {

/// When the cell is 90% repolarized, which is -1 if it never is; and its peak. Both are NaN if it runs away.
struct BeatEnd {
    double time = NAN, peak = NAN;
};

BeatEnd end_by_fixed_step(const CellKind& cell, const Pulses& pulses, double dt, const Context& context) try {
    MonodomainProblem problem;
    problem.classes = {{.cell = cell, .stimuli = {0}}};
    problem.stimuli = {pulses};
    problem.sampled = {0};
    problem.numerics = {.precision = Precision::full, .lazy_steps = 1};
    problem.dt = dt;
    const auto solver = make_single_cells(std::move(problem), context.alone_on(Device::cpu()));
    BeatTrace trace{{0, cell.initial_state().voltage, 0}};
    while (solver->steps() < step_at(pulses.period, dt)) {
        const std::vector<double> more = solver->advance(pulses.period)[0];
        for (std::size_t k = 1; k < more.size(); ++k)
            trace.push_back({static_cast<double>(trace.size()) * dt, more[k], 0});
    }
    const BeatRecord<OneLane> beat = record_of(trace, pulses.start, {});
    return {beat.fallen[0], beat.peak[0]};
} catch (const NumericalError&) {
    return {};
}

BeatEnd end_by_adaptive_step(const CellKind& cell, const Pulses& pulses, double tolerance) {
    Population lone({{cell, pulses}}, {.tolerance = tolerance}, Device::cpu());
    lone.advance(0, Population::whole_beat);
    const MemberState& state = lone.states()[0];
    return state.has_failed() ? BeatEnd{} : BeatEnd{state.lane.beat.fallen[0], state.lane.beat.peak[0]};
}

}  // namespace

double find_tolerance(const CellKind& cell, const Context& context) {
    if (!cell.model->description().is_adaptive) return 0;
    constexpr std::array ladder{0.01, 0.003, 0.001, 0.0003};
    constexpr double short_step = 0.002, long_step = 0.01, allowed = 0.3;  // ms
    Pulses pulses{.amplitude = 52, .duration = 1, .start = 10};
    while (pulses.duration < 4 && end_by_adaptive_step(cell, pulses, ladder[0]).peak < 0) pulses.duration *= 2;

    // The fixed step is of first order, so two of them give the limit. A cell too stiff for them is its own reference.
    const double coarse = end_by_fixed_step(cell, pulses, long_step, context).time;
    if (coarse > 0) pulses.period = std::min(coarse + 20, pulses.period);
    const double fine = end_by_fixed_step(cell, pulses, short_step, context).time;
    double limit = fine - (coarse - fine) * short_step / (long_step - short_step);
    if (std::isnan(limit)) limit = end_by_adaptive_step(cell, pulses, ladder.back() / 10).time;
    for (const double tolerance : ladder) {
        if (std::abs(end_by_adaptive_step(cell, pulses, tolerance).time - limit) <= allowed) return tolerance;
    }
    return 0;
}

}  // namespace vivace::cardiac
