#pragma once

// A user's cell model in the tissue's fused step.

#include <algorithm>
#include <bit>

#include "vivace/models/cardiac/ionic/plugin_contract.hpp"
#include "vivace/plugin/launch.hpp"

namespace vivace::plugin {

/// The `step` that a model's gates() and rates() are given.
template <class V> struct CellStep {
    V stimulus;  ///< pA/pF; positive excites
    V span, per_span;

    /// The mean over this step of dy/dt = rate (steady - y): Rush and Larsen's method, which is stable at any rate.
    VIVACE_INLINE V relax(const V& y, const V& steady, const V& rate) const {
        return (y - steady) * per_span * math::expm1(rate * -span);
    }
};

template <class Model> auto constants_of(const typename Model::template Parameters<double>& parameters) {
    if constexpr (has_derive<Model>) {
        return Model::derive(parameters);
    } else {
        return parameters;
    }
}

template <class Model> using Constants = decltype(constants_of<Model>(typename Model::template Parameters<double>{}));

template <class Model, class Real> struct CellKernel : cardiac::LazyStep<Real> {
    using Arguments = cardiac::LazyStep<Real>;
    static constexpr int width = batch_width<Real>;
    static constexpr int state_count = member_count<Model::template State> - 1;  // without the voltage
    static constexpr std::size_t constant_count = sizeof(Constants<Model>) / sizeof(double);
    static constexpr auto initial =
        std::bit_cast<std::array<double, state_count + 1>>(typename Model::template State<double>{});

    using V = Batch<Real, width>;
    using Due = typename V::Truth;
    using Cells = cardiac::DueCells<Real, width>;
    using State = typename Model::template State<V>;

    VIVACE_INLINE void operator()(Lanes<width> i) const { this->advance(*this, i); }

    /// Brings the due cells' states up to date, and returns dV/dt.
    VIVACE_INLINE V evaluate(const Cells& cells) const {
        const auto set = gather(this->first_alike, cells.cell_class());
        // A batch is nearly always of one region, so its constants are plain numbers, and a mixed one goes in turns.
        V rate = 0;
        for (Due waiting = cells.due; any(waiting);) {
            int lane = 0;
            while (!waiting[lane]) ++lane;
            Cells turn = cells;
            turn.due = waiting & Due(set == set[lane]);
            rate = select(turn.due, update(turn, &this->constants[set[lane] * constant_count]), rate);
            waiting = waiting & !turn.due;
        }
        return rate;
    }

private:
    VIVACE_INLINE static decltype(auto) as_model_reads(const Real* constants) {
        if constexpr (!has_derive<Model>) {
            return *reinterpret_cast<const typename Model::template Parameters<Real>*>(constants);
        } else {
            return constants;
        }
    }

    VIVACE_INLINE V update(const Cells& cells, const Real* constants) const {
        const V& v = cells.voltage;
        const V& before = cells.last_voltage;
        constexpr auto start = initial;  // a copy that device code may read
        const auto& p = as_model_reads(constants);
        std::array<V, state_count + 1> stored;
        VIVACE_UNROLL
        for (int k = 1; k <= state_count; ++k) stored[k] = cells.state(k - 1);
        const auto state_at = [&](const V& voltage) {
            return list_of<Model::template State, V>([&](int k) {
                const double base = cardiac::base_of_state(start[k]);
                return k == 0 ? voltage : base == 0 ? stored[k] : stored[k] + base;
            });
        };
        const State zeros = list_of<Model::template State, V>([](int) { return V(0); });

        const V steps = max(cells.skipped, 1);
        const V span = steps * this->dt;
        const V per_span = 1 / span;
        const CellStep<V> step{.stimulus = cells.stimulus, .span = span, .per_span = per_span};
        if constexpr (has_gates<Model>) {
            // Gates are stored late, and catch up at the skipped steps' mean voltage.
            const V late = cells.skipped * this->dt;
            State dy = zeros;
            Model::gates(state_at(before + (v - before) * (0.5 - 0.5 * this->dt * per_span)), p, dy, step);
            VIVACE_UNROLL
            for (int k = 1; k <= state_count; ++k) stored[k] = multiply_add(late, members<V>(dy)[k], stored[k]);
        }
        State dy = zeros;
        Model::rates(state_at(v), p, dy, step);
        VIVACE_UNROLL
        for (int k = 1; k <= state_count; ++k) cells.set_state(k - 1, multiply_add(span, members<V>(dy)[k], stored[k]));
        return members<V>(dy)[0];
    }
};

template <class Model> void add_cell_model(PluginTable& table) {
    table.kernels[cardiac::plugin_kernel<float>] = launch<CellKernel<Model, float>>;
    table.kernels[cardiac::plugin_kernel<double>] = launch<CellKernel<Model, double>>;
    table.constant_count = CellKernel<Model, double>::constant_count;
    table.derive = [](const double* parameters, double* constants) {
        const auto derived =
            constants_of<Model>(list_of<Model::template Parameters, double>([&](int k) { return parameters[k]; }));
        std::copy_n(members<double>(derived), sizeof derived / sizeof(double), constants);
    };
}

}  // namespace vivace::plugin
