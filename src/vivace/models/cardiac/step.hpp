#pragma once

// The kernel that a tissue spends its time in: the last step's diffusion, then this step's cell model, in one pass.

#include "vivace/models/cardiac/stencil.hpp"
#include "vivace/models/cardiac/tp06.hpp"

namespace vivace::cardiac {

enum class Method { fe, rl, lrl, grl1 };

/// When each cell was activated and repolarized, in ms; -1 if never.
struct BeatMaps {
    View<double>
        times;  ///< `stride` values each: the latest activation and repolarization, then those of each kept beat
    View<std::int32_t> activations;
    View<std::uint8_t> excited;
    std::size_t stride;
    int kept_beats;

    /// A rise counts only if the cell has repolarized since the last: weak cells cross twice in one upstroke.
    VIVACE_INLINE void record(std::size_t row, bool rising, double time) const {
        if (rising == (excited[row] != 0)) return;
        excited[row] = rising ? 1 : 0;
        if (rising) {
            ++activations[row];
            times[stride + row] = -1;
        }
        const std::size_t which = rising ? 0 : 1;
        const int beat = activations[row];
        times[which * stride + row] = time;
        if (beat >= 1 && beat <= kept_beats) times[(2 * beat + which) * stride + row] = time;
    }
};

/// The cell model is lazy. A cell is evaluated when its voltage has moved by more than a tolerance, when it is
/// stimulated, and at every K-th step; in between it holds its current. An evaluation catches up on the steps since
/// the last. With K = 1 this is the plain method, with the gates stored one step late. Each cell decides for itself,
/// so its neighbors in a batch, a warp or a rank never change its bits.
template <class Real, bool Generalized> struct Step {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 && !Generalized ? 1024 : 512;
    static constexpr int class_stride = 16;  ///< a class of cells has its parameters, and then its stimulus
    static constexpr double highest_voltage = 500;

    Stencil<Real> stencil;
    View<const Real> from;
    View<Real> to;

    View<Real> states;  ///< `stride` values for each state
    View<Real> last_voltage, held_rate;
    View<std::int8_t> last_phase;
    View<const std::uint16_t> cell_class;
    View<const Real> classes;
    BeatMaps maps;
    View<std::uint64_t> first_failure;  ///< the step's low bits, then the row
    std::size_t stride, rows;

    Method method;
    double dt;
    Real activation_level, repolarization_level;

    std::int64_t step;
    int phase, next_phase;  ///< steps since the last multiple of K, up to K; and the same with K as 0
    Real tolerance;         ///< negative where every cell is due
    bool diffusing, stimulating;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        using V = Batch<Real, N>;
        V v = load(from, i);
        const V before = load(last_voltage, i);
        V rate = load(held_rate, i);
        if (tolerance < 0) {
            prefetch(cell_class[i.first]);
            prefetch(last_phase[i.first]);
            VIVACE_UNROLL
            for (int k = 0; k < tp06::state_count; ++k) prefetch(states[k * stride + i.first]);
        }
        if (diffusing) v += stencil.change(from, i, v);

        auto due = !(abs(v - before) <= tolerance);  // NaN is due
        V stimulus = 0;
        if (stimulating) {
            stimulus =
                gather(classes + tp06::parameter_count, convert<std::int32_t>(load(cell_class, i)) * class_stride);
            due = due | (stimulus != 0);
        }
        if (any(due)) {
            rate = select(due, evaluate(i, due, v, before, stimulus), rate);
            store(held_rate, i, rate);
            store_where(due, last_voltage, i, v);
        }
        store(to, i, multiply_add(V(dt), rate, v));
    }

private:
    /// Brings the due cells' states up to date, and returns dV/dt.
    template <int N, class V, class Due>
    VIVACE_INLINE V evaluate(Lanes<N> i, const Due& due, const V& v, const V& before, const V& stimulus) const {
        const auto kind = convert<std::int32_t>(load(cell_class, i)) * class_stride;
        const bool uniform = all(kind == kind[0]);
        const auto parameter = [&](int which) {
            return uniform ? V(classes[kind[0] + which]) : gather(classes + which, kind);
        };

        const auto last = convert<std::int32_t>(load(last_phase, i));
        store(last_phase, i, convert<std::int8_t>(select(due, next_phase, last)));
        const V skipped = convert<Real>(phase - last);  // 0 at the very first step
        const V steps = max(skipped, 1);
        const auto unsound = !(abs(v) <= highest_voltage);
        const auto rose = (before < activation_level) & (v >= activation_level);
        const auto fell = (before > repolarization_level) & (v <= repolarization_level);
        if (const auto eventful = due & (unsound | rose | fell); any(eventful)) {
            for (int lane = 0; lane < N; ++lane) {
                if (eventful[lane]) record_event(i.first + lane, before[lane], v[lane], skipped[lane]);
            }
        }

        tp06::States<V> y;
        VIVACE_UNROLL
        for (int k = 0; k < tp06::state_count; ++k) y[k] = load(states + k * stride, i);
        const auto relaxed = [&](int gate, const V& steady, const V& exposure) {
            const bool exact = method != Method::fe && (method != Method::lrl || gate == tp06::m);
            return multiply_add(y[gate] - steady, exact ? math::expm1(-exposure) : -exposure, y[gate]);
        };
        const V gate_time = skipped * dt;
        const V mean_voltage =
            before + (v - before) * (0.5 - 0.5 * reciprocal(steps));  // over the starts of the skipped steps
        tp06::voltage_gate_kinetics(mean_voltage, parameter, [&](int gate, const V& steady, const V& rate) {
            y[gate] = relaxed(gate, steady, rate * gate_time);
            store_where(due, states + gate * stride, i, y[gate]);
        });

        const V span = steps * dt;
        tp06::calcium_gate_kinetics(y[tp06::ca_ss], [&](int gate, const V& steady, const V& rate) {
            store_where(due, states + gate * stride, i, relaxed(gate, steady, rate * span));
        });
        tp06::States<V> dy;
        V dv = tp06::derivatives(v, y, parameter, dy) + stimulus;
        if constexpr (Generalized) linearize(v, y, parameter, stimulus, dv, dy);
        y[tp06::k_i] += stimulus * (dt * tp06::per_current);  // the stimulus is carried by potassium
        VIVACE_UNROLL
        for (int k = tp06::ryr; k < tp06::state_count; ++k)
            store_where(due, states + k * stride, i, multiply_add(span, dy[k], y[k]));
        return dv;
    }

    /// GRL1: scales each rate g by (exp(J dt) - 1)/(J dt), where J is g's slope in its own state, by a difference.
    template <class V, class Parameters>
    VIVACE_INLINE void linearize(const V& v, const tp06::States<V>& y, const Parameters& parameter, const V& stimulus,
                                 V& dv, tp06::States<V>& dy) const {
        constexpr int voltage = tp06::state_count;
        for (int moved = tp06::ryr; moved <= voltage; ++moved) {
            const V nudge = moved < tp06::na_i ? 1e-3 * y[moved] : V(1e-2);
            tp06::States<V> beside = y;
            tp06::States<V> rates;
            if (moved != voltage) beside[moved] += nudge;
            const V voltage_rate =
                tp06::derivatives(moved == voltage ? v + nudge : v, beside, parameter, rates) + stimulus;
            V& rate = moved == voltage ? dv : dy[moved];
            rate /= tp06::bernoulli(((moved == voltage ? voltage_rate : rates[moved]) - rate) / nudge * dt);
        }
    }

    VIVACE_INLINE void record_event(std::size_t row, Real before, Real v, Real skipped) const {
        if (row >= rows) return;
        if (!(std::fabs(v) <= Real(highest_voltage)))
            return atomic_min(first_failure[0], static_cast<std::uint64_t>(step) << 32 | row);
        const bool rising = v > before;
        const Real level = rising ? activation_level : repolarization_level;
        maps.record(row, rising,
                    (static_cast<double>(step) - static_cast<double>(skipped * (v - level) / (v - before))) * dt);
    }
};

}  // namespace vivace::cardiac
