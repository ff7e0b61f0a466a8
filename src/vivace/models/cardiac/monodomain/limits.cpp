#include "vivace/models/cardiac/monodomain/limits.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

/// The two beats of one cell, under any numerics.
class TwoBeats {
public:
    struct Outcome {
        std::array<double, 2> durations{NAN, NAN};  ///< NaN without a beat
        double calcium = 0;
        double peak = -1e3;
        std::string failure = {};

        bool agrees_with(const Outcome& right) const {
            for (std::size_t k = 0; k < durations.size(); ++k) {
                const double wanted = right.durations.at(k);
                const bool both_lack = std::isnan(wanted) && std::isnan(durations.at(k));
                if (!both_lack && !(std::abs(durations.at(k) - wanted) <= std::max(1.0, 0.005 * wanted))) return false;
            }
            return failure.empty() && std::abs(calcium - right.calcium) <= 0.05 * right.calcium;
        }
    };

    TwoBeats(const CellKind& cell, double dt, const Context& context)
        : cell_(cell), dt_(dt), context_(context.alone_on(Device::cpu())) {
        while (pulses_.duration < 4 && upstroke(dt).peak < 0) pulses_.duration *= 2;
        const double first = plain(dt, longest_).durations[0];
        if (std::isnan(first)) return;
        pulses_.beats = 2;
        pulses_.period = std::round(first) + 80;
        longest_ = pulses_.start + 2 * pulses_.period + 0.3 * first;
    }

    Outcome plain(double dt) const { return plain(dt, longest_); }
    Outcome upstroke(double dt) const { return plain(dt, 50); }

    Outcome fast(const CellLimits& limits) const {
        CellNumerics numerics;
        numerics.precision = limits.is_single ? Precision::single : Precision::full;
        numerics.lazy_steps = lazy_steps_within(limits.lazy_time, dt_);
        numerics.resting_steps = resting_steps_within(limits.resting_time, *numerics.lazy_steps, dt_);
        numerics.coasting_tolerance = fast_coasting_tolerance;
        return run(numerics, dt_, longest_);
    }

private:
    Outcome plain(double dt, double end) const { return run({.precision = Precision::full, .lazy_steps = 1}, dt, end); }

    Outcome run(const CellNumerics& numerics, double dt, double end) const {
        MonodomainProblem problem;
        problem.classes = {{.cell = cell_, .stimuli = {0}}};
        problem.stimuli = {pulses_};
        problem.sampled = {0};
        problem.numerics = numerics;
        problem.dt = dt;
        const auto solver = make_single_cells(std::move(problem), context_);
        Outcome outcome;
        std::vector<double> voltage;
        try {
            while (solver->steps() < step_at(end, dt)) {
                const std::vector<double> more = solver->advance(static_cast<double>(solver->steps()) * dt + 0.8)[0];
                voltage.insert(voltage.end(), more.begin() + 1, more.end());
                outcome.calcium = std::max<double>(outcome.calcium, solver->calcium()[0]);  // which passes over NaN
            }
        } catch (const NumericalError& error) {
            outcome.failure = error.what();
            return outcome;
        }
        outcome.peak = std::ranges::max(voltage);
        for (int k = 0; k < pulses_.beats; ++k) {
            const auto first = static_cast<std::size_t>(step_at(pulses_.start + k * pulses_.period, dt)) - 1;
            outcome.durations.at(k) = apd90(std::span(voltage).subspan(std::min(first, voltage.size() - 1)), dt);
        }
        return outcome;
    }

    /// From the middle of the upstroke.
    static double apd90(std::span<const double> voltage, double dt) {
        const auto upstroke = voltage.first(std::min<std::size_t>(voltage.size(), step_at(70, dt)));
        const auto peak = std::ranges::max_element(upstroke);
        const double height = *peak - voltage[0];
        const auto rise = std::ranges::find_if(voltage, [&](double v) { return v > *peak - 0.5 * height; });
        const auto fall = std::find_if(peak, voltage.end(), [&](double v) { return v < *peak - 0.9 * height; });
        return height < 10 || fall == voltage.end() ? NAN : static_cast<double>(fall - rise) * dt;
    }

    const CellKind& cell_;
    double dt_;
    Context context_;
    Pulses pulses_{.amplitude = 52, .duration = 1, .start = 10, .period = 1e4};
    double longest_ = 1200;  // ms
};

/// Returns whether any agree.
bool lower_until_agreed(CellLimits& limits, const TwoBeats& beats, const TwoBeats::Outcome& right) {
    constexpr std::array<std::array<double, 2>, 6> ladder{
        {{0.4, 0.8}, {0.2, 0.8}, {0.2, 0.2}, {0.08, 0.08}, {0.04, 0.04}, {0, 0}}};
    for (const auto [lazy, resting] : ladder) {
        if (lazy > limits.lazy_time || resting > limits.resting_time) continue;
        limits.lazy_time = lazy;
        limits.resting_time = resting;
        if (right.failure.empty() && beats.fast(limits).agrees_with(right)) return true;
    }
    return false;
}

std::optional<double> longest_sound_step(const TwoBeats& beats) {
    for (const double dt : {0.01, 0.005, 0.002, 0.001, 0.0005}) {
        if (beats.upstroke(dt).failure.empty() && beats.plain(dt).failure.empty()) return dt;
    }
    return {};
}

}  // namespace

CellLimits find_limits(const CellKind& cell, const Context& context) {
    const TwoBeats beats(cell, default_time_step, context);
    const TwoBeats::Outcome right = beats.plain(default_time_step);
    CellLimits limits;
    if (!lower_until_agreed(limits, beats, right)) {
        limits = {.is_single = false};
        lower_until_agreed(limits, beats, right);
    }
    if (!right.failure.empty()) {
        const std::optional<double> sound = longest_sound_step(beats);
        limits.longest_step = sound.value_or(limits.longest_step);
        limits.caution =
            fmt::format("At the default time step {}. {}", right.failure.substr(0, right.failure.find(". ")),
                        sound ? fmt::format("It needs a time.step of {} ms or less.", *sound)
                              : "No shorter step helps, so look for a fault in its equations.");
    } else if (!beats.plain(default_time_step / 2).agrees_with(right)) {
        limits.caution = fmt::format(
            "Halving the default time step of {} ms changes its APD90 by over 1 ms and 0.5%, or its calcium by over "
            "5%. Give it a shorter time.step.",
            default_time_step);
    }
    return limits;
}

CellLimits lower_limits(CellLimits limits, const CellKind& cell, double dt, const Context& context) {
    const TwoBeats beats(cell, dt, context);
    lower_until_agreed(limits, beats, beats.plain(dt));
    return limits;
}

}  // namespace vivace::cardiac
