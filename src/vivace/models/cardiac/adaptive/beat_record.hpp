#pragma once

#include "vivace/device/batch.hpp"

namespace vivace::cardiac {

/// The voltages at which a cell counts as activated, as weakly so, and as repolarized.
template <class Real> struct BeatLevels { Real activation, weak, repolarization; };

/// The voltage and the free calcium at one time since the period began.
template <class V> struct BeatPoint { V time, voltage, calcium; };

/// What the biomarkers of one beat are worked out from. It follows the beat step by step, along straight lines, so no
/// trace is kept. A time is -1 until its event has happened, and a fall counts from the highest peak so far.
template <class V> struct BeatRecord {
    /// An early afterdepolarization is a rise of more than 1 mV between 30% and 90% repolarization. It begins at least
    /// 100 ms after the pulse, which tells it from the dome that follows a notch.
    static constexpr double least_rebound = 1, earliest_rebound = 100;
    /// A period that begins or ends above this voltage has failed to repolarize.
    static constexpr double depolarized = -40;

    V rest, peak, peak_time, upstroke;
    V activated, weakly_activated, half_fallen, fallen, repolarized;
    V trough, rebound;
    V calcium_rest, calcium_peak, calcium_fallen;
    V charge;  ///< the integral of qNet's currents, in pC/nF

    VIVACE_INLINE static BeatRecord beginning_at(const V& voltage, const V& calcium) {
        return {voltage, voltage, 0, 0, -1, -1, -1, -1, -1, 1000, 0, calcium, calcium, -1, 0};
    }

    /// `pulse` is the time of the beat's stimulus. A step of no length changes nothing.
    template <class Real>
    VIVACE_INLINE void follow(const BeatPoint<V>& from, const BeatPoint<V>& to, const V& pulse,
                              const BeatLevels<Real>& levels) {
        const V& before = from.voltage;
        const V& after = to.voltage;
        const V span = to.time - from.time;
        const V slope = select(span > 0, (after - before) / span, 0);
        upstroke = max(upstroke, slope);

        const V slowness = 1 / slope;
        const auto time_at = [&](const V& level) { return multiply_add(level - before, slowness, from.time); };
        const auto note_rise = [&](V& time, const V& level) {
            time = select((time < 0) & (before < level) & (after >= level), time_at(level), time);
        };
        note_rise(activated, levels.activation);
        note_rise(weakly_activated, levels.weak);

        const auto peaks = after > peak;
        peak = max(peak, after);
        peak_time = select(peaks, to.time, peak_time);
        const auto note_fall = [&](V& time, const V& level) {
            time = select(peaks, -1, select((time < 0) & (before > level) & (after <= level), time_at(level), time));
        };
        // A beat that begins within the last has no rest to fall back to, and so no APD.
        const V height = select(rest > levels.weak, 1e4, peak - rest);
        note_fall(half_fallen, peak - 0.5 * height);
        note_fall(fallen, peak - 0.9 * height);
        note_fall(repolarized, levels.repolarization);

        const auto is_repolarizing = (fallen < 0) & (to.time > pulse + earliest_rebound) & (peak > levels.weak);
        trough = select(is_repolarizing & (after < peak - 0.3 * height), min(trough, after), trough);
        rebound = select(is_repolarizing, max(rebound, after - trough), rebound);

        follow_calcium(from, to);
    }

    VIVACE_INLINE auto has_afterdepolarization() const { return rebound > least_rebound; }

    /// At the end of its period.
    VIVACE_INLINE auto has_not_repolarized(const V& voltage) const {
        return (max(rest, voltage) > depolarized) | ((weakly_activated >= 0) & (fallen < 0));
    }

    /// When the action potential began, or -1. A peak below the level of activation that comes with the pulse may be no
    /// more than the pulse itself.
    template <class Real> VIVACE_INLINE V onset(const V& pulse_end, const BeatLevels<Real>& levels) const {
        return select((peak < levels.activation) & (peak_time > pulse_end + 1e-4), weakly_activated, activated);
    }

private:
    VIVACE_INLINE void follow_calcium(const BeatPoint<V>& from, const BeatPoint<V>& to) {
        const auto peaks = to.calcium > calcium_peak;
        calcium_peak = max(calcium_peak, to.calcium);
        const V level = calcium_peak - 0.9 * (calcium_peak - calcium_rest);
        const auto falls = (calcium_fallen < 0) & (from.calcium > level) & (to.calcium <= level);
        calcium_fallen = select(peaks, -1, calcium_fallen);
        if (!any(falls)) return;
        const V share = (level - from.calcium) / (to.calcium - from.calcium);
        calcium_fallen = select(falls, multiply_add(share, to.time - from.time, from.time), calcium_fallen);
    }
};

}  // namespace vivace::cardiac
