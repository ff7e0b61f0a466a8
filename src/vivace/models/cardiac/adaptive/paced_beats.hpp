#pragma once

// Lone cells under trains of pulses, one on each SIMD lane or GPU thread, and each at its own time.

#include <array>

#include "vivace/device/view.hpp"
#include "vivace/models/cardiac/adaptive/beat_record.hpp"

namespace vivace::cardiac {

/// All that a paced cell has beside its model's states and constants.
template <class V> struct PacedLane {
    V amplitude, start, duration, period;  ///< of its pulses
    V time;                                ///< since the period began
    V next_step, last_step;
    V stimulus, net_current;          ///< in the last step
    V steps, tries;                   ///< that were taken in all, and tried in this beat
    V excited_beats, abnormal_beats;  ///< of the earlier ones
    V failed_beat;                    ///< counting from 1; 0 for a cell that is sound
    BeatRecord<V> beat;
};

inline constexpr int paced_lane_fields = sizeof(PacedLane<double>) / sizeof(double);

/// Which kernel of a plug-in's table takes PacedBeats of this precision.
template <class Real> inline constexpr int paced_plugin_kernel = sizeof(Real) == sizeof(float) ? 2 : 3;

/// The control of the step's length is our own. A model's midpoint() gives the mean rates d over a step h with one
/// evaluation. Their change since the last step estimates the second derivative, and so the length g at which
/// g^2 |w y''| / 2 would be the tolerance:
///
///     g^2 = tolerance (h + h_last) / |w (d - d_last)|
///     h_next^2 = h (shortest + (1 / g^2 + 1 / (2 h)^2 + 1 / longest^2)^(-1/2))
///
/// That is continuous in the state, and the geometric mean with h keeps it from ringing. Only a gross error, g <= h /
/// 4, rejects a step. Results are therefore smooth in the parameters. A step never crosses the edge of a pulse or a
/// period.
///
/// Each cell decides for itself, so neither its neighbors nor the pauses between launches change its bits.
template <class Real> struct PacedBeats {
    static constexpr double shortest = 0.001, longest = 20;  // ms
    static constexpr double step_at_edge = 0.02, step_at_rest = 1;
    static constexpr double highest_voltage = 500;
    static constexpr double most_tries = 250'000;  // in a beat, beyond one for each ms

    /// `stride` values for each field of a PacedLane; then for each state, the voltage first; for each one's mean rate
    /// in the last step; and for each constant.
    View<Real> fields;
    View<const Real> weights;  ///< w, for each state
    View<Real> durations;      ///< `stride` values for each beat that is left behind: its APD90, or -1
    std::size_t stride;

    int calcium;  ///< which state that is; 0 if there is none
    BeatLevels<Real> levels;
    Real tolerance;

    /// The cells go from where they are in one beat until they have reached or passed a time in another.
    int first_beat, last_beat;
    Real until;
    bool one_step;  ///< or at most one step toward that, for a caller who keeps a trace

    template <class Cell, int N> VIVACE_INLINE void advance(Lanes<N> i) const {
        using V = Batch<Real, N>;
        constexpr int count = Cell::state_count + 1;
        struct Own {
            PacedLane<V> lane;
            std::array<V, count> y, d;
        } own;
        constexpr int field_count = sizeof own / sizeof(V);
        std::array<V, Cell::constant_count + 1> constants;
        for_fields<field_count>([&](int k) { reinterpret_cast<V*>(&own)[k] = load(fields + k * stride, i); });
        for_fields<Cell::constant_count>([&](int k) { constants[k] = load(fields + (field_count + k) * stride, i); });

        for (int beat = first_beat; beat <= last_beat; ++beat) {
            if (beat > first_beat) store(durations + (beat - first_beat - 1) * stride, i, begin_beat(own.lane, own.y));
            const V end = beat == last_beat ? min(own.lane.period, until) : own.lane.period;
            for (;;) {
                const auto is_due = (own.lane.time < end) & (own.lane.failed_beat == 0);
                if (!any(is_due)) break;
                step<Cell>(is_due, beat, constants.data(), own.lane, own.y, own.d);
                if (one_step) break;
            }
        }
        for_fields<field_count>([&](int k) { store(fields + k * stride, i, reinterpret_cast<const V*>(&own)[k]); });
    }

private:
    /// Unrolled, since a GPU's registers have no index.
    template <int Count, class Body> VIVACE_INLINE static void for_fields(const Body& body) {
        VIVACE_UNROLL
        for (int k = 0; k < Count; ++k) body(k);
    }

    template <class V, std::size_t Count> VIVACE_INLINE V calcium_in(const std::array<V, Count>& y) const {
        V found = 0;
        for_fields<Count>([&](int k) {
            if (k > 0 && k == calcium) found = y[k];
        });
        return found;
    }

    /// Returns the APD90 of the beat that is over.
    template <class V, class States> VIVACE_INLINE V begin_beat(PacedLane<V>& lane, const States& y) const {
        const V onset = lane.beat.onset(lane.start + lane.duration, levels);
        const V duration = select((onset >= 0) & (lane.beat.fallen >= 0), lane.beat.fallen - onset, -1);
        lane.excited_beats += select(onset >= 0, V(1), 0);
        lane.abnormal_beats +=
            select(lane.beat.has_afterdepolarization() | lane.beat.has_not_repolarized(y[0]), V(1), 0);
        lane.beat = BeatRecord<V>::beginning_at(y[0], calcium_in(y));
        lane.time = select(lane.failed_beat == 0, 0, lane.time);
        lane.next_step = lane.last_step = step_at_rest;
        lane.tries = select(lane.failed_beat == 0, 0, lane.tries);
        return duration;
    }

    /// Sets the stimulus that holds from now on, and returns the time until which it does.
    template <class V, class Due>
    VIVACE_INLINE static V stimulate(const Due& is_due, int beat, PacedLane<V>& lane, V& voltage_rate) {
        const V pulse_end = lane.start + lane.duration;
        const V spilled_end = beat > 0 ? pulse_end - lane.period : 0;  // of the pulse before
        const auto is_spilled = lane.time < spilled_end;
        const auto is_early = lane.time < lane.start;
        const auto is_within = lane.time < pulse_end;
        const V stimulus = select(is_spilled | ((lane.time >= lane.start) & is_within), lane.amplitude, 0);
        const auto is_edge = is_due & (stimulus != lane.stimulus);
        voltage_rate = select(is_edge, voltage_rate + (stimulus - lane.stimulus), voltage_rate);
        lane.stimulus = select(is_edge, stimulus, lane.stimulus);
        lane.next_step = select(is_edge, step_at_edge, lane.next_step);
        lane.last_step = select(is_edge, step_at_edge, lane.last_step);
        return min(lane.period, select(is_spilled, spilled_end,
                                       select(is_early, lane.start, select(is_within, pulse_end, lane.period))));
    }

    template <class Cell, class V, class Due, class States>
    VIVACE_INLINE void step(const Due& is_due, int beat, const V* constants, PacedLane<V>& lane, States& y,
                            States& last) const {
        constexpr double resolution = sizeof(Real) == sizeof(float) ? 2e-7 : 4e-16;  // of a time
        const V edge = stimulate(is_due, beat, lane, last[0]);
        const V arrival = min(lane.time + max(lane.next_step, resolution * lane.time), edge);
        const V h = select(is_due, arrival - lane.time, step_at_edge);

        States d;
        typename Cell::template Currents<V> currents;
        Cell::midpoint(constants, y, last, h, lane.stimulus, d, currents);

        V squares = square(d[0] - last[0]);
        VIVACE_UNROLL
        for (int k = Cell::gate_count + 1; k <= Cell::state_count; ++k) {
            const V change = (d[k] - last[k]) * weights[k];
            squares = multiply_add(change, change, squares);
        }
        const V strain = square(h) * sqrt(squares) / (tolerance * (h + lane.last_step));  // (h / g)^2
        const auto passes = is_due & ((strain < 16) | (min(h, lane.next_step) <= shortest));
        const auto is_sound = (abs(multiply_add(h, d[0], y[0])) <= highest_voltage) & (strain >= 0);  // not NaN
        const auto is_taken = passes & is_sound;
        lane.tries += select(is_due, V(1), 0);
        lane.failed_beat = select((passes & !is_sound) | (is_due & (lane.tries > most_tries + lane.period)), beat + 1,
                                  lane.failed_beat);

        const V bounded = shortest + h / sqrt(strain + multiply_add(square(h), 1 / (longest * longest), 0.25));
        lane.next_step = select(is_taken, sqrt(h * bounded), select(is_due, 0.25 * h, lane.next_step));
        lane.last_step = select(is_taken, h, lane.last_step);
        lane.steps += select(is_taken, V(1), 0);

        const BeatPoint<V> before{lane.time, y[0], calcium_in(y)};
        for_fields<Cell::state_count + 1>([&](int k) {
            y[k] = select(is_taken, multiply_add(h, d[k], y[k]), y[k]);
            last[k] = select(is_taken, d[k], last[k]);
        });
        lane.time = select(is_taken, arrival, lane.time);
        lane.net_current = select(is_taken, Cell::qnet(currents), lane.net_current);
        lane.beat.charge = select(is_taken, multiply_add(h, lane.net_current, lane.beat.charge), lane.beat.charge);
        lane.beat.follow(before, {lane.time, y[0], calcium_in(y)}, lane.start, levels);
    }
};

}  // namespace vivace::cardiac
