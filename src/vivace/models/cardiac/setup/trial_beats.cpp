#include "vivace/models/cardiac/setup/trial_beats.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {
namespace {

std::vector<TrialBeat> beat_once(std::span<const CellKind> cells, Method method, double dt, const Context& context) {
    constexpr double start_voltage = -40;  // mV. A pulse's length would depend on the step.
    constexpr double longest = 1000;
    constexpr double diastole = 300;
    MonodomainProblem problem;
    problem.numerics = {.method = method, .precision = Precision::full, .lazy_steps = 1};
    problem.dt = dt;
    std::vector<double> rest;
    for (const CellKind& cell : cells) {
        problem.sampled.push_back(static_cast<std::int32_t>(rest.size()));
        CellState& state = problem.classes.emplace_back(MonodomainProblem::Class{.cell = cell}).initial;
        rest.push_back(std::exchange(state.voltage, std::max(state.voltage, start_voltage)));
    }

    const auto solver = make_single_cells(std::move(problem), context);
    std::vector<TrialBeat> beats(cells.size(), {.peak = start_voltage, .duration = longest, .lowest = start_voltage});
    const auto end = [&] {
        return std::min(std::ranges::max(beats, {}, &TrialBeat::duration).duration + diastole, longest);
    };
    while (solver->steps() < step_at(end(), dt)) {
        const std::int64_t first = solver->steps();
        const VoltageSamples samples = solver->advance(end());
        for (std::size_t cell = 0; cell < beats.size(); ++cell) {
            TrialBeat& beat = beats[cell];
            for (std::int64_t k = 0; k < std::ssize(samples[cell]); ++k) {
                const double voltage = samples[cell][k];
                beat.lowest = std::min(beat.lowest, voltage);
                if (beat.duration < longest) continue;
                beat.peak = std::max(beat.peak, voltage);
                if (voltage < std::lerp(beat.peak, rest[cell], 0.9))
                    beat.duration = static_cast<double>(first + k) * dt;
            }
        }
    }
    return beats;
}

}  // namespace

const TrialBeats::Attempt& TrialBeats::attempt(double dt) {
    const auto make = [&]() -> Attempt {
        try {
            return cells_.empty() ? Attempt{} : Attempt{.beats = beat_once(cells_, method_, dt, context_)};
        } catch (const NumericalError& error) {
            return {.failure = error.what()};
        }
    };
    std::shared_ptr<const Attempt>& known = attempts_[dt];
    if (!known) known = prepare_once(context_, {values_of(cells_), method_, dt}, make).value;
    return *known;
}

const std::vector<TrialBeat>& TrialBeats::at(double dt) {
    const Attempt& found = attempt(dt);
    if (!found.failure.empty()) throw NumericalError("{}", found.failure);
    return found.beats;
}

/// What is wrong with a step; empty if nothing is.
std::string TrialBeats::distortion(double dt) {
    constexpr double most_voltage = 15;  // mV
    constexpr double most_duration = 0.05;
    const std::vector<TrialBeat>& right = at(default_time_step);
    const Attempt& found = attempt(dt);
    if (!found.failure.empty()) return "the voltage runs away";
    for (std::size_t k = 0; k < right.size(); ++k) {
        const TrialBeat& beat = found.beats[k];
        if (std::abs(beat.peak - right[k].peak) > most_voltage)
            return fmt::format("its peak is {:.0f} mV in place of {:.0f}", beat.peak, right[k].peak);
        if (std::abs(beat.duration - right[k].duration) > most_duration * right[k].duration + dt)
            return fmt::format("its action potential lasts {:.0f} ms in place of {:.0f}", beat.duration,
                               right[k].duration);
    }
    return "";
}

void TrialBeats::check_time_step(double dt, Problems& problems) {
    if (!checks_step_ || dt <= default_time_step) return;
    if (!attempt(default_time_step).failure.empty()) return;  // the run will say where it fails
    const std::string fault = distortion(dt);
    if (fault.empty()) return;
    double sound = default_time_step;
    for (const double shorter : {0.04, 0.05, 0.1}) {
        if (shorter < dt && distortion(shorter).empty()) sound = shorter;
    }
    problems.add("time.step", "= {} ms is too long for the cell: {}. Take {} ms or less.", dt, fault, sound);
}

void TrialBeats::fit_repolarization(Thresholds& thresholds, double dt) {
    constexpr double least_room = 8;  // mV
    constexpr double room = 12;
    for (const TrialBeat& beat : attempt(std::max(dt, default_time_step)).beats) {
        const double level = std::ceil(beat.lowest + room);
        const bool is_too_near = beat.lowest + least_room > thresholds.repolarization;
        if (is_too_near && level < thresholds.weak()) thresholds.repolarization = level;
    }
}

}  // namespace vivace::cardiac
