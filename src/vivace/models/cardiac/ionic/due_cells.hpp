#pragma once

#include <array>

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Forward Euler; Rush-Larsen for all gates, or for the fastest alone; first-order generalized Rush-Larsen.
enum class Method { fe, rl, lrl, grl1 };

/// What a device holds of the cells of one model, beside their voltage.
template <class Real> struct CellViews {
    View<Real> states;  ///< `stride` values for each state
    std::size_t stride;
    View<const std::uint16_t> cell_class;
    View<const Real> constants;             ///< set after set; cells that are alike share one
    View<const std::int32_t> set_of_class;  ///< which set a row has, unless
    View<const std::int32_t> set_of_row;    ///< its parameters vary from place to place
};

/// The cells of one batch, as a cell model's evaluate() is given them. It must bring the states of those that are due
/// up to date, and return dV/dt in mV/ms, stimulus included.
///
/// Gates are stored one evaluation late: they catch up on the `skipped` steps before the currents are worked out. All
/// other states then advance by max(skipped, 1) steps.
template <class Real, int N> struct DueCells {
    using V = Batch<Real, N>;
    const CellViews<Real>& views;
    Lanes<N> rows;
    typename V::Truth due;
    Method method;
    double dt;       ///< ms
    Real dither;     ///< see advanced()
    V voltage;       ///< mV
    V last_voltage;  ///< at the last evaluation
    V stimulus;      ///< pA/pF; positive excites
    V skipped;       ///< the steps since the last evaluation, which are 0 at the very first

    VIVACE_INLINE V state(int k) const { return load(views.states + k * views.stride, rows); }
    VIVACE_INLINE void set_state(int k, const V& value) const {
        store_where(due, views.states + k * views.stride, rows, value);
    }

    /// y + span rate. In single precision a slow change would be rounded the same way step after step, or away
    /// altogether. So a `dither` is added first, which over the steps spreads evenly from -1/2 to 1/2 of the last
    /// digit.
    VIVACE_INLINE V advanced(const V& y, const V& span, const V& rate) const {
        if constexpr (sizeof(Real) == sizeof(float)) {
            const V leading_digit = reinterpret<float>(reinterpret<std::int32_t>(y) & 0x7f800000);
            return y + multiply_add(span, rate, leading_digit * (dither * 0x1p-23F));
        } else {
            return multiply_add(span, rate, y);
        }
    }

    /// Each lane's constants. A CPU lays them out in the `room`.
    template <std::size_t Count> VIVACE_INLINE const V* constants_in(std::array<V, Count>& room) const {
        const auto set = constant_set();
        const Real* first = &views.constants[set[0] * Count];
        if constexpr (N == 1) {
            return reinterpret_cast<const V*>(first);
        } else {
            if (all(set == set[0])) {
                for (std::size_t k = 0; k < Count; ++k) room[k] = first[k];
            } else {
                for (std::size_t k = 0; k < Count; ++k) room[k] = gather(views.constants + k, set * Count);
            }
            return room.data();
        }
    }

    /// Calls `evaluate(cells, constants)` with plain numbers, for each set of `count` constants among the due cells.
    /// A batch nearly always has one.
    template <class Evaluate> VIVACE_INLINE V in_turns(std::size_t count, const Evaluate& evaluate) const {
        using Due = typename V::Truth;
        const auto set = constant_set();
        V rate = 0;
        for (Due waiting = due; any(waiting);) {
            int lane = 0;
            while (!waiting[lane]) ++lane;
            DueCells turn = *this;
            turn.due = waiting & Due(set == set[lane]);
            rate = select(turn.due, evaluate(turn, &views.constants[set[lane] * count]), rate);
            waiting = waiting & !turn.due;
        }
        return rate;
    }

private:
    VIVACE_INLINE Batch<std::int32_t, N> constant_set() const {
        if (views.set_of_row.data() != nullptr) return load(views.set_of_row, rows);
        return gather(views.set_of_class, convert<std::int32_t>(load(views.cell_class, rows)));
    }
};

}  // namespace vivace::cardiac
