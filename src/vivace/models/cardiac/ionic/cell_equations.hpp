#pragma once

// What every cell model is, built in or a plug-in. Units are mV, ms, mM and pA/pF.
//
//     struct Model {
//         VIVACE_PARAMETERS(gK = 0.3, K_o = 5.4);  // optional: what a case sets, scales or blocks by name
//         VIVACE_STATE(V = -80, n = 0.1);          // the voltage first; a case may give other starting values
//         VIVACE_CURRENTS(IK);                     // optional: rates() sets `step.currents.IK`
//
//         // Optional: what the functions below get as `p` in place of the parameters. It is an array, or a struct
//         // `Constants<double>` of the model's. A model has layers if this takes a `WallLayer` too.
//         static Constants<double> derive(const Parameters<double>& p);
//
//         // Both set `dy`, which starts at zero, to mean rates over `step.span` (see cell_step.hpp). gates() is
//         // optional, and is for the states that follow the voltage alone.
//         VIVACE_INLINE static void gates(const auto& y, const auto& p, auto& dy, const auto& step);
//         VIVACE_INLINE static void rates(const auto& y, const auto& p, auto& dy, const auto& step);
//
//         static constexpr int gate_count = 1, chain_count = 0;  // optional
//     };
//
// A model that gives `gate_count` can take the adaptive step. It thereby says three things:
//
// - Its states are in this order: the voltage; those of gates(); `chain_count` of other Markov chains; the rest.
// - `p` may hold batches, so that each lane has parameters of its own. Any other model gets plain numbers.
// - rates() heeds `step.back`, and keeps its stiff states, and the voltage, stable over steps of many milliseconds.

#include <bit>
#include <limits>
#include <string_view>

#include "vivace/engine/plugins/members.hpp"
#include "vivace/models/cardiac/ionic/cell_step.hpp"
#include "vivace/models/cardiac/ionic/due_cells.hpp"

namespace vivace::cardiac {

/// A state that starts large, as sodium and potassium do, is stored as an offset from its start, since its change in
/// a step can be below a float's resolution there.
VIVACE_INLINE constexpr double base_of_state(double initial) { return initial > 1 || initial < -1 ? initial : 0; }

namespace detail {

template <class Model> inline constexpr bool has_currents = requires { Model::CurrentsText; };
template <class Model> struct WithoutCurrents : Model {
    template <class T> using Currents = plugin::NoMembers<T>;
    static constexpr const char* CurrentsText = "";  // NOLINT(readability-identifier-naming): as the macro names it
};

template <class Model> inline constexpr bool has_layers = requires {
    Model::derive(typename Model::template Parameters<double>{}, WallLayer{});
};

template <class Model> inline constexpr bool has_constants = requires { typename Model::template Constants<double>; };

template <class Model> auto derive(const typename Model::template Parameters<double>& parameters, WallLayer layer) {
    if constexpr (has_layers<Model>) {
        return Model::derive(parameters, layer);
    } else if constexpr (plugin::has_derive<Model>) {
        return Model::derive(parameters);
    } else {
        return parameters;
    }
}

/// A bit for each of these comma-separated names that is a current of qNet, whatever its case and underscores.
constexpr std::uint64_t qnet_members(std::string_view names) {
    std::uint64_t found = 0;
    for (int place = 0; !names.empty() && place < 64; ++place) {
        const std::string_view name = names.substr(0, names.find(','));
        names.remove_prefix(name.size() + (name.size() < names.size() ? 1 : 0));
        for (std::string_view rest : {"inal", "ical", "ito", "ikr", "iks", "ik1"}) {
            bool fits = true;
            for (const char letter : name) {
                if (letter == '_' || letter == ' ') continue;
                fits = fits && !rest.empty() && (letter | ' ') == rest[0];
                if (fits) rest.remove_prefix(1);
            }
            if (fits && rest.empty()) found |= std::uint64_t{1} << place;
        }
    }
    return found;
}

}  // namespace detail

/// The ways in which a model is stepped. Its states are as they are stored here: less their bases.
template <class Declared> struct CellEquations {
    using Model = std::conditional_t<detail::has_currents<Declared>, Declared, detail::WithoutCurrents<Declared>>;

    static constexpr int state_count = plugin::member_count<Model::template State> - 1;  ///< without the voltage
    static constexpr int constant_count = sizeof(detail::derive<Model>({}, {})) / sizeof(double);
    static constexpr int current_count = plugin::member_count<Model::template Currents>;
    static constexpr bool is_adaptive = requires { Model::gate_count; };
    static constexpr int gate_count = [] {
        if constexpr (requires { Model::gate_count; }) return Model::gate_count;
        return 0;
    }();
    static constexpr int chain_count = [] {
        if constexpr (requires { Model::chain_count; }) return Model::chain_count;
        return 0;
    }();

    template <class V> using Values = std::array<V, state_count + 1>;  ///< the voltage first
    template <class V> using Currents = std::array<V, current_count>;

    /// The fixed step, for LazyStep: brings the due cells' states up to date, and returns dV/dt.
    template <class Real, int N> VIVACE_INLINE static Batch<Real, N> evaluate(const DueCells<Real, N>& cells) {
        using V = Batch<Real, N>;
        if constexpr (!is_adaptive) {
            return cells.in_turns(constant_count, [](const DueCells<Real, N>& turn, const Real* constants) {
                return fixed_step(turn, constants);
            });
        } else {
            std::array<V, constant_count> room;
            const V* constants = cells.constants_in(room);
            if constexpr (requires { Model::evaluate(cells, constants); }) {
                return Model::evaluate(cells, constants);
            } else {
                return fixed_step(cells, constants);
            }
        }
    }

    /// A step of second order with one evaluation, in which each lane has its own `h` and `constants`: y <- y + h d.
    ///
    /// The midpoint is predicted by the `last` step's rates. The gates take two halves at its voltage, and all else
    /// sees them between the two. The `currents` are those at the midpoint.
    template <class V>
    VIVACE_INLINE static void midpoint(const V* constants, const Values<V>& y, const Values<V>& last, const V& h,
                                       const V& stimulus, Values<V>& d, Currents<V>& currents) {
        const auto& p = as_model_reads(constants);
        const V half = 0.5 * h;
        const V per_half = 1 / half;
        const auto back = list<V>([&](int k) { return is_gate(k) ? V(-0.0) : -half * last[k]; });
        Values<V> at;
        plugin::unrolled<state_count + 1>([&](int k) { at[k] = y[k] - plugin::members<V>(back)[k]; });
        typename Model::template Currents<V> named{};
        if constexpr (plugin::has_gates<Model>) {
            const Step<V, true> step{stimulus, half, per_half, back, named};
            State<V> first = zeros<V>();
            Model::gates(with_bases(at), p, first, step);
            for_gates([&](int k) { at[k] = multiply_add(half, plugin::members<V>(first)[k], at[k]); });
            State<V> second = zeros<V>();
            Model::gates(with_bases(at), p, second, step);  // whose coefficients the compiler finds to be the same
            for_gates([&](int k) { d[k] = 0.5 * (plugin::members<V>(first)[k] + plugin::members<V>(second)[k]); });
        }
        State<V> dy = zeros<V>();
        Model::rates(with_bases(at), p, dy, Step<V, true>{stimulus, h, 0.5 * per_half, back, named});
        plugin::unrolled<state_count + 1>([&](int k) {
            if (!is_gate(k)) d[k] = plugin::members<V>(dy)[k];
        });
        plugin::unrolled<current_count>([&](int k) { currents[k] = plugin::members<V>(named)[k]; });
    }

    /// INaL + ICaL + Ito + IKr + IKs + IK1, or those of them that the model names; NaN if it names none.
    template <class V> VIVACE_INLINE static V qnet(const Currents<V>& currents) {
        V sum = qnet_members == 0 ? std::numeric_limits<double>::quiet_NaN() : -0.0;
        plugin::unrolled<current_count>([&](int k) {
            if (k < 64 && (qnet_members >> k & 1) != 0) sum += currents[k];
        });
        return sum;
    }

    static PluginCell functions() {
        return {.currents = plugin::declared<Model::template Currents>(Model::CurrentsText),
                .has_layers = detail::has_layers<Model>,
                .is_adaptive = is_adaptive,
                .gate_count = gate_count,
                .chain_count = chain_count,
                .constant_count = constant_count,
                .derive = derive,
                .find_currents = find_currents};
    }

private:
    template <class V> using State = typename Model::template State<V>;
    template <class V, bool Midpoint>
    using Step = CellStep<V, State<V>, typename Model::template Currents<V>, Midpoint>;

    static constexpr auto initial = std::bit_cast<Values<double>>(State<double>{});
    static constexpr std::uint64_t qnet_members = detail::qnet_members(Model::CurrentsText);

    VIVACE_INLINE static constexpr bool is_gate(int k) { return k != 0 && k <= gate_count; }
    /// Any state may be a gate in a model that does not say which are.
    template <class Body> VIVACE_INLINE static void for_gates(const Body& body) {
        plugin::unrolled<is_adaptive ? gate_count : state_count>([&](int k) { body(k + 1); });
    }

    template <class V, class Value> VIVACE_INLINE static State<V> list(const Value& value) {
        return plugin::list_of<Model::template State, V>(value);
    }
    /// Negative ones, which the compiler may leave out of a sum.
    template <class V> VIVACE_INLINE static State<V> zeros() {
        return list<V>([](int) { return V(-0.0); });
    }
    template <class V> VIVACE_INLINE static State<V> with_bases(const Values<V>& stored) {
        return list<V>([&](int k) {
            constexpr auto start = initial;  // a copy that device code may read
            const double base = k == 0 ? 0 : base_of_state(start[k]);
            return base == 0 ? stored[k] : stored[k] + base;
        });
    }

    template <class T> VIVACE_INLINE static decltype(auto) as_model_reads(const T* constants) {
        if constexpr (detail::has_constants<Model>) {
            return *reinterpret_cast<const typename Model::template Constants<T>*>(constants);
        } else if constexpr (plugin::has_derive<Model>) {
            return constants;
        } else {
            return *reinterpret_cast<const typename Model::template Parameters<T>*>(constants);
        }
    }

    template <class Real, int N, class T>
    VIVACE_INLINE static Batch<Real, N> fixed_step(const DueCells<Real, N>& cells, const T* constants) {
        using V = Batch<Real, N>;
        const auto& p = as_model_reads(constants);
        Values<V> y;
        plugin::unrolled<state_count>([&](int k) { y[k + 1] = cells.state(k); });
        const V span = max(cells.skipped, 1) * cells.dt;
        State<V> back = zeros<V>();
        typename Model::template Currents<V> unwanted;
        const Step<V, false> step{cells.stimulus, span, 1 / span, back, unwanted};
        if constexpr (plugin::has_gates<Model>) {
            // Gates catch up at the mean of the voltages at which the skipped steps began.
            y[0] = cells.last_voltage + (cells.voltage - cells.last_voltage) * (0.5 - 0.5 * cells.dt * step.per_span);
            State<V> dy = zeros<V>();
            Model::gates(with_bases(y), p, dy, step);
            const V late = cells.skipped * cells.dt;
            for_gates([&](int k) {
                y[k] = cells.advanced(y[k], late, plugin::members<V>(dy)[k]);
                cells.set_state(k - 1, y[k]);
            });
        }
        y[0] = cells.voltage;

        // Calcium's release feeds on itself, and one stage over the skipped steps would distort it. So those take the
        // mean of two, as in Heun's method: the first brings `y` to the present, where the second finds the currents.
        const auto is_behind = cells.due & (cells.skipped > (is_adaptive ? 1 : HUGE_VAL));
        const V skipped_time = select(is_behind, span - cells.dt, 0);
        V rate = 0;
        for (int stage = any(is_behind) ? 0 : 1; stage < 2; ++stage) {
            State<V> dy = zeros<V>();
            Model::rates(with_bases(y), p, dy, step);
            rate = plugin::members<V>(dy)[0];
            // A state that has made dV/dt NaN stays as it is, for the message. One that turns NaN takes dV/dt with it.
            DueCells<Real, N> sound = cells;
            sound.due = (stage == 0 ? is_behind : cells.due) & (abs(rate) <= std::numeric_limits<float>::max());
            const V share = stage == 0 ? 0.5 * skipped_time : span - 0.5 * skipped_time;
            V sum = -0.0;
            plugin::unrolled<state_count - gate_count>([&](int other) {
                const int k = gate_count + other + 1;
                const V& mean = plugin::members<V>(dy)[k];
                sum += mean;
                sound.set_state(k - 1, cells.advanced(cells.state(k - 1), share, mean));
                const V change = select(is_behind, skipped_time * mean, 0);
                y[k] += change;
                reinterpret_cast<V*>(&back)[k] = -change;
            });
            rate = multiply_add(V(0), sum, rate);
        }
        return rate;
    }

    static void derive(const double* parameters, int layer, double* constants) {
        const auto given = plugin::list_of<Model::template Parameters, double>([&](int k) { return parameters[k]; });
        const auto derived = detail::derive<Model>(given, static_cast<WallLayer>(layer));
        plugin::unrolled<constant_count>([&](int k) { constants[k] = plugin::members<double>(derived)[k]; });
    }

    static void find_currents(const double* state, const double* constants, double* currents) {
        if constexpr (current_count > 0) {
            using V = Batch<double, 1>;
            Values<V> y;
            plugin::unrolled<state_count + 1>([&](int k) { y[k] = state[k]; });
            std::array<std::conditional_t<is_adaptive, V, double>, constant_count> own;
            for (int k = 0; k < constant_count; ++k) own[k] = constants[k];
            const State<V> back = zeros<V>();
            State<V> dy = back;
            typename Model::template Currents<V> named{};
            Model::rates(with_bases(y), as_model_reads(own.data()), dy, Step<V, false>{0, 1, 1, back, named});
            plugin::unrolled<current_count>([&](int k) { currents[k] = plugin::members<V>(named)[k][0]; });
        }
    }
};

}  // namespace vivace::cardiac
