#pragma once

// A user's cell model in the tissue's fused step.

#include <algorithm>
#include <bit>

#include "vivace/models/cardiac/ionic/plugin_step.hpp"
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

template <class Model, class Real> struct CellKernel : cardiac::PluginStep<Real> {
    using Arguments = cardiac::PluginStep<Real>;
    static constexpr int width = batch_width<Real>;
    static constexpr int state_count = member_count<Model::template State> - 1;  // without the voltage
    static constexpr auto initial =
        std::bit_cast<std::array<double, state_count + 1>>(typename Model::template State<double>{});

    using V = Batch<Real, width>;
    using Due = typename V::Truth;
    using State = typename Model::template State<V>;

    VIVACE_INLINE void operator()(Lanes<width> i) const { this->advance(*this, i); }

    /// Brings the due cells' states up to date, and returns dV/dt.
    VIVACE_INLINE V evaluate(Lanes<width> i, const Due& due, const V& v, const V& before, const V& stimulus,
                             const V& skipped) const {
        const V set = gather(this->classes, convert<std::int32_t>(load(this->cell_class, i)) * this->class_stride);
        // A batch is nearly always of one region, so its constants are plain numbers, and a mixed one goes in turns.
        V rate = 0;
        for (Due waiting = due; any(waiting);) {
            int lane = 0;
            while (!waiting[lane]) ++lane;
            const Due turn = waiting & (set == set[lane]);
            const Real* constants = &this->constants[static_cast<std::size_t>(set[lane]) * this->constant_count];
            rate = select(turn, update(i, turn, v, before, stimulus, skipped, constants), rate);
            waiting = waiting & !turn;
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

    VIVACE_INLINE V update(Lanes<width> i, const Due& due, const V& v, const V& before, const V& stimulus,
                           const V& skipped, const Real* constants) const {
        constexpr auto start = initial;  // a copy that device code may read
        const auto& p = as_model_reads(constants);
        std::array<V, state_count + 1> stored;
        VIVACE_UNROLL
        for (int k = 1; k <= state_count; ++k) stored[k] = load(this->states + (k - 1) * this->stride, i);
        const auto state_at = [&](const V& voltage) {
            return list_of<Model::template State, V>([&](int k) {
                const double base = cardiac::base_of_state(start[k]);
                return k == 0 ? voltage : base == 0 ? stored[k] : stored[k] + base;
            });
        };
        const State zeros = list_of<Model::template State, V>([](int) { return V(0); });

        const V steps = max(skipped, 1);
        const V span = steps * this->dt;
        const V per_span = 1 / span;
        if constexpr (has_gates<Model>) {
            // As in the built-in cell, gates are stored late, and catch up at the skipped steps' mean voltage.
            const V late = skipped * this->dt;
            State dy = zeros;
            Model::gates(state_at(before + (v - before) * (0.5 - 0.5 * this->dt * per_span)), p, dy,
                         CellStep<V>{stimulus, span, per_span});
            VIVACE_UNROLL
            for (int k = 1; k <= state_count; ++k) stored[k] = multiply_add(late, members<V>(dy)[k], stored[k]);
        }
        State dy = zeros;
        Model::rates(state_at(v), p, dy, CellStep<V>{stimulus, span, per_span});
        VIVACE_UNROLL
        for (int k = 1; k <= state_count; ++k)
            store_where(due, this->states + (k - 1) * this->stride, i,
                        multiply_add(span, members<V>(dy)[k], stored[k]));
        return members<V>(dy)[0];
    }
};

template <class Model> void add_cell_model(PluginTable& table) {
    table.kernels[cardiac::PluginStep<float>::kernel] = launch<CellKernel<Model, float>>;
    table.kernels[cardiac::PluginStep<double>::kernel] = launch<CellKernel<Model, double>>;
    table.constant_count = sizeof(Constants<Model>) / sizeof(double);
    table.derive = [](const double* parameters, double* constants) {
        const auto derived =
            constants_of<Model>(list_of<Model::template Parameters, double>([&](int k) { return parameters[k]; }));
        std::copy_n(members<double>(derived), sizeof derived / sizeof(double), constants);
    };
}

}  // namespace vivace::plugin
