#pragma once

// The lists of named numbers that a plug-in or a built-in cell declares, and those lists as arrays.

#include <utility>

#include "vivace/core/scalar.hpp"
#include "vivace/engine/plugins/table.hpp"

/// A struct with these members, for any type of number, and the text from which the program learns their names.
#define VIVACE_MEMBERS(List, ...)                                            \
    template <class VivaceMember> struct List { VivaceMember __VA_ARGS__; }; \
    static constexpr const char* List##Text = #__VA_ARGS__

/// What a case may set, if anything, with the defaults: VIVACE_PARAMETERS(rate = 0.1, threshold = 2);
#define VIVACE_PARAMETERS(...) VIVACE_MEMBERS(Parameters, __VA_ARGS__)
/// What each cell carries, with the values at the start. A cell model's first is its voltage in mV.
#define VIVACE_STATE(...) VIVACE_MEMBERS(State, __VA_ARGS__)
/// The currents through a cell's membrane that it reports: VIVACE_CURRENTS(INa, IKr);
#define VIVACE_CURRENTS(...) VIVACE_MEMBERS(Currents, __VA_ARGS__)

namespace vivace {

/// The layer of the heart's wall that a cell is from. `unnamed` leaves a plug-in as it is written.
enum class WallLayer { endo, mid, epi, unnamed };

}  // namespace vivace

namespace vivace::plugin {

/// Stands in for the lists that a model leaves out.
template <class T> struct NoMembers {};

template <class Model> struct WithoutParameters : Model {
    template <class T> using Parameters = NoMembers<T>;
    static constexpr const char* ParametersText = "";  // NOLINT(readability-identifier-naming): as the macro names it
};
template <class Model> inline constexpr bool has_parameters = requires { Model::ParametersText; };
template <class Model> using Completed = std::conditional_t<has_parameters<Model>, Model, WithoutParameters<Model>>;

/// The members of a struct made by VIVACE_MEMBERS, which all have one type.
template <class T, class List> VIVACE_INLINE const T* members(const List& list) {
    return reinterpret_cast<const T*>(&list);
}

template <template <class> class List> inline constexpr int member_count = sizeof(List<double>) / sizeof(double);

template <class List, class Value, int... K>
VIVACE_INLINE List list_of(const Value& value, std::integer_sequence<int, K...> /*places*/) {
    return {value(K)...};
}

/// The list whose k-th member is `value(k)`.
template <template <class> class List, class T, class Value> VIVACE_INLINE List<T> list_of(const Value& value) {
    return list_of<List<T>>(value, std::make_integer_sequence<int, member_count<List>>());
}

// An optional function is looked for by its name alone, so that one with a wrong signature is an error and is not
// passed over: the name is ambiguous in a struct that inherits it twice.
struct OptionalNames {
    int gates, derive, divide;
};
template <class Model> struct Twice : Model, OptionalNames {};
template <class Model> inline constexpr bool has_gates = !requires { &Twice<Model>::gates; };
template <class Model> inline constexpr bool has_derive = !requires { &Twice<Model>::derive; };
template <class Model> inline constexpr bool has_divide = !requires { &Twice<Model>::divide; };

template <class Body, int... K>
VIVACE_INLINE void unrolled(const Body& body, std::integer_sequence<int, K...> /*all*/) {
    (body(K), ...);
}

/// Calls `body(k)` for k below Count, without a loop, so that lists of any length stay in registers.
template <int Count, class Body> VIVACE_INLINE void unrolled(const Body& body) {
    unrolled(body, std::make_integer_sequence<int, Count>());
}

/// A list's names and defaults.
template <template <class> class List> PluginNumbers declared(const char* text) {
    static const List<double> defaults{};
    return {text, members<double>(defaults), member_count<List>};
}

}  // namespace vivace::plugin
