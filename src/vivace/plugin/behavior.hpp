#pragma once

// A user's behavior in the agents' phenotype step.

#include "vivace/models/agents/phenotype/plugin_step.hpp"
#include "vivace/plugin/launch.hpp"

namespace vivace::plugin {

template <class Model> inline constexpr bool reads_neighbors = requires { requires Model::reads_neighbors; };

template <class Model, class T> auto signals_of() {
    if constexpr (requires { Model::SignalsText; }) {
        return std::type_identity<typename Model::template Signals<T>>();
    } else {
        return std::type_identity<NoMembers<T>>();
    }
}
template <class Model, class T> auto behaviors_of() {
    if constexpr (requires { Model::BehaviorsText; }) {
        return std::type_identity<typename Model::template Behaviors<T>>();
    } else {
        return std::type_identity<NoMembers<T>>();
    }
}

/// One cell's random numbers in one step.
struct Random {
    agents::CellRandom stream;
    agents::Purpose purpose;

    /// From 0 up to, but without, 1. The same `draw` gives the same number, and each other a fresh one.
    VIVACE_INLINE double uniform(std::uint16_t draw = 0) const { return stream.uniforms(purpose, draw)[0]; }
};

/// What a model's three kernels share.
template <class Model> struct BehaviorKernel : agents::PluginStep {
    using Arguments = agents::PluginStep;
    static constexpr int width = 1;

    using State = typename Model::template State<double>;
    using Parameters = typename Model::template Parameters<double>;
    template <class T> using Signals = typename decltype(signals_of<Model, T>())::type;
    template <class T> using Behaviors = typename decltype(behaviors_of<Model, T>())::type;
    template <class List> static constexpr int length = sizeof(List) / sizeof(double);

    VIVACE_INLINE const Parameters& p() const { return *reinterpret_cast<const Parameters*>(parameters.data()); }
    VIVACE_INLINE double& column(int k, std::size_t i) const { return tissue.cells.behaviors[columns[k]][i]; }

    template <class List, class Value> VIVACE_INLINE static List filled(const Value& value) {
        return list_of<List>(value, std::make_integer_sequence<int, length<List>>());
    }
    VIVACE_INLINE State state_of(std::size_t i) const {
        return filled<State>([&](int k) { return column(k, i); });
    }

    VIVACE_INLINE double checked(std::size_t i, double value) const {
        if (!(std::fabs(value) < 1e300)) atomic_min(failure[0], tissue.cells.id[i]);
        return value;
    }
    VIVACE_INLINE void put(std::size_t i, const State& state) const {
        for (int k = 0; k < length<State>; ++k) column(k, i) = checked(i, members<double>(state)[k]);
    }
};

/// The `cell` that a model's step() is given.
template <class Model> struct Agent : Random {
    using Kernel = BehaviorKernel<Model>;
    using State = typename Kernel::State;

    double dt;  ///< min
    Vec3 position;
    typename Kernel::template Signals<double> signals;
    typename Kernel::template Behaviors<double> behaviors;

    const Kernel& kernel;
    std::size_t row;

    // Of `term(state)` over the live cells in contact, as they were before this step. Only reductions are offered,
    // so that the order of the neighbors cannot change a bit.

    /// Terms are cut to multiples of 2^-32, and must be below 2^20 in size.
    template <class Term> VIVACE_INLINE double sum_neighbors(const Term& term) const {
        std::int64_t sum = 0;
        bool fits = true;
        each_neighbor([&](const State& other) {
            const double value = term(other);
            fits = fits && std::fabs(value) < 0x1p20 && sum < std::int64_t{1} << 62 && -sum < std::int64_t{1} << 62;
            if (fits) sum += std::llrint(value * 0x1p32);
        });
        return kernel.checked(row, fits ? static_cast<double>(sum) * 0x1p-32 : HUGE_VAL);
    }
    template <class Term> VIVACE_INLINE double max_neighbors(const Term& term, double at_least) const {
        // Adding zero turns -0 into 0, which a comparison cannot tell apart.
        each_neighbor([&](const State& other) { at_least = std::max(at_least, kernel.checked(row, term(other))); });
        return at_least + 0.0;
    }
    template <class Term> VIVACE_INLINE double min_neighbors(const Term& term, double at_most) const {
        return 0.0 - max_neighbors([&](const State& other) { return -term(other); }, -at_most);
    }

private:
    template <class Visit> VIVACE_INLINE void each_neighbor(const Visit& visit) const {
        static_assert(reads_neighbors<Model>, "add `static constexpr bool reads_neighbors = true;` to the behavior");
        const agents::NeighborListView& neighbor_list = kernel.neighbor_list;
        const double sensing_radius = kernel.tissue.type_of(row).sensing_radius;
        neighbor_list.each(row, [&](std::size_t j) {
            if (agents::Traits::of(neighbor_list.traits[j]).status.is_dead() ||
                !neighbor_list.touches(row, j, sensing_radius))
                return;
            visit(reinterpret_cast<const State*>(kernel.remembered.data())[j]);
        });
    }
};

template <class Model> struct Remember : BehaviorKernel<Model> {
    VIVACE_INLINE void operator()(Lanes<1> i) const {
        reinterpret_cast<typename Remember::State*>(this->remembered.data())[i.first] = this->state_of(i.first);
    }
};

template <class Model> struct Behave : BehaviorKernel<Model> {
    using Kernel = BehaviorKernel<Model>;
    using Sensed = typename Kernel::template Signals<double>;
    using Decided = typename Kernel::template Behaviors<double>;
    static constexpr int states = Kernel::template length<typename Kernel::State>;

    VIVACE_INLINE void operator()(Lanes<1> lane) const {
        const std::size_t i = lane.first;
        const agents::Status status = this->tissue.cells.status_of(i);
        if (status.type() != this->type || status.is_dead()) return;
        Agent<Model> cell{{this->tissue.random(i), agents::Purpose::plugin},
                          this->dt,
                          this->tissue.cells.at(i),
                          Kernel::template filled<Sensed>([&](int k) { return this->read(i, this->signals[k]); }),
                          Kernel::template filled<Decided>([&](int k) { return this->column(states + k, i); }),
                          *this,
                          i};
        auto state = this->state_of(i);
        Model::step(state, this->p(), cell);
        this->put(i, state);
        // The engine has sized its force sums and neighbor lists by the declared bounds.
        constexpr typename Kernel::template Behaviors<PluginBehavior> bounds{};
        for (int k = 0; k < Kernel::template length<Decided>; ++k) {
            const PluginBehavior& bound = members<PluginBehavior>(bounds)[k];
            const double wanted = this->checked(i, members<double>(cell.behaviors)[k]);
            this->column(states + k, i) = std::min(std::max(wanted, bound.lowest), bound.highest);
        }
    }
};

template <class Model> struct Inherit : BehaviorKernel<Model> {
    VIVACE_INLINE void operator()(Lanes<1> birth) const {
        const std::size_t mother = this->mothers[birth.first];
        const std::size_t daughter = this->first_daughter + birth.first;
        if (this->tissue.cells.status_of(mother).type() != this->type) return;
        auto kept = this->state_of(mother);
        auto given = this->state_of(daughter);
        Model::divide(kept, given, this->p(), Random{this->tissue.random(mother), agents::Purpose::plugin_division});
        this->put(mother, kept);
        this->put(daughter, given);
    }
};

template <class Model> void add_behavior(PluginTable& table) {
    using Kernel = BehaviorKernel<Model>;
    table.kernels[Kernel::step] = launch<Behave<Model>>;
    if constexpr (reads_neighbors<Model>) table.kernels[Kernel::remember] = launch<Remember<Model>>;
    if constexpr (has_divide<Model>) table.kernels[Kernel::divide] = launch<Inherit<Model>>;

    static const typename Kernel::template Signals<const char*> signals{};
    static const typename Kernel::template Behaviors<PluginBehavior> behaviors{};
    table.signals = members<const char*>(signals);
    table.signal_count = sizeof signals / sizeof(const char*);
    table.behaviors = members<PluginBehavior>(behaviors);
    table.behavior_count = sizeof behaviors / sizeof(PluginBehavior);
}

}  // namespace vivace::plugin
