#include "vivace/models/cardiac/setup/trial_beats.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

/// Nothing if a cell runs away.
std::optional<std::vector<TrialBeat>> sound_beats(std::span<const CellKeys> cells, Method method, double dt) {
    try {
        return trial_beats(cells, method, dt);
    } catch (const NumericalError&) {
        return {};
    }
}

/// What is wrong with a step; empty if nothing is.
std::string distortion(std::span<const CellKeys> cells, Method method, double dt, std::span<const TrialBeat> right) {
    constexpr double most_voltage = 15;  // mV
    constexpr double most_duration = 0.05;
    const auto found = sound_beats(cells, method, dt);
    if (!found) return "the voltage runs away";
    for (std::size_t k = 0; k < right.size(); ++k) {
        const TrialBeat& beat = (*found)[k];
        if (std::abs(beat.peak - right[k].peak) > most_voltage)
            return fmt::format("its peak is {:.0f} mV in place of {:.0f}", beat.peak, right[k].peak);
        if (std::abs(beat.duration - right[k].duration) > most_duration * right[k].duration + dt)
            return fmt::format("its action potential lasts {:.0f} ms in place of {:.0f}", beat.duration,
                               right[k].duration);
    }
    return "";
}

}  // namespace

std::vector<TrialBeat> trial_beats(std::span<const CellKeys> cells, Method method, double dt) {
    constexpr double start_voltage = -40;  // mV. A pulse's length would depend on the step.
    constexpr double longest = 1000;
    constexpr double diastole = 300;
    MonodomainProblem problem;
    problem.numerics = {method, Precision::full, 1};
    problem.dt = dt;
    std::vector<double> rest;
    for (const CellKeys& cell : cells) {
        problem.sampled.push_back(static_cast<std::int32_t>(rest.size()));
        CellState& state =
            problem.classes.emplace_back(MonodomainProblem::Class{cell, cell.initial_state(), {}}).initial;
        rest.push_back(std::exchange(state.voltage, std::max(state.voltage, start_voltage)));
    }
    Log silent;
    const auto solver = make_single_cells(std::move(problem), {Device::cpu(), serial(), silent});
    std::vector<TrialBeat> beats(cells.size(), {.peak = start_voltage, .duration = longest, .lowest = start_voltage});
    const auto end = [&] {
        return std::min(std::ranges::max(beats, {}, &TrialBeat::duration).duration + diastole, longest);
    };
    while (solver->steps() < step_at(end(), dt)) {
        const std::int64_t first = solver->steps();
        const Monodomain::Samples samples = solver->advance(end());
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

void check_time_step(std::span<const CellKeys> cells, const CellNumerics& numerics, double dt, Problems& problems) {
    const Method method = numerics.method;
    if (!numerics.step_check || dt <= default_time_step || cells.empty()) return;
    const auto right = sound_beats(cells, method, default_time_step);
    if (!right) return;  // the run will say where it fails
    const std::string fault = distortion(cells, method, dt, *right);
    if (fault.empty()) return;
    double sound = default_time_step;
    for (const double shorter : {0.04, 0.05, 0.1}) {
        if (shorter < dt && distortion(cells, method, shorter, *right).empty()) sound = shorter;
    }
    problems.add("time.step", "= {} ms is too long for the cell: {}. Take {} ms or less.", dt, fault, sound);
}

void fit_repolarization(Thresholds& thresholds, std::span<const CellKeys> cells, Method method, double dt) {
    constexpr double least_room = 8;  // mV
    constexpr double room = 12;
    const auto beats = cells.empty() ? std::nullopt : sound_beats(cells, method, std::max(dt, default_time_step));
    for (const TrialBeat& beat : beats.value_or(std::vector<TrialBeat>())) {
        const double level = std::ceil(beat.lowest + room);
        const bool is_too_near = beat.lowest + least_room > thresholds.repolarization;
        if (is_too_near && level < thresholds.weak()) thresholds.repolarization = level;
    }
}

}  // namespace vivace::cardiac
