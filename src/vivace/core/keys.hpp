#pragma once

// A parameter is declared once. The reader, its messages, the resolved case, the JSON Schema and the reference
// pages all walk that declaration:
//
//     struct Membrane {
//         double diffusivity = 0;
//         double step = 0.004;  // an initializer is the default
//
//         void declare(Keys& keys) {
//             keys.add("diffusivity", diffusivity, "Of a free receptor.").unit("um^2/s").above(0).required();
//             keys.add("step", step, "Length of one Brownian step.").unit("us").above(0);
//         }
//         void check(Problems& problems);  // optional: rules that span keys, and defaults that depend on others
//     };
//
// A member may be a bool, int, std::int64_t, double, Quantity, std::string, std::filesystem::path (an input that
// must exist), an enum, another such struct, or a std::optional, std::vector, std::array or Named of these.

#include <array>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "vivace/core/units.hpp"

namespace vivace {

class Keys;
class Problems;

/// A table whose keys are the user's own names, in the order written.
template <class T> struct Named : std::vector<std::pair<std::string, T>> {
    using std::vector<std::pair<std::string, T>>::vector;
};

/// A member of a parameter struct with its type erased, so that the code that walks it is compiled once.
struct Slot {
    struct Choice {
        std::function<std::size_t()> get;
        std::function<void(std::size_t)> set;
    };
    struct Table {
        std::function<void(Keys&)> declare;
        std::function<void(Problems&)> check;
    };
    struct Optional {
        std::function<bool()> has_value;
        std::function<Slot()> value;  ///< made if there is none
    };
    struct List {
        std::function<std::size_t()> size;
        std::function<void(std::size_t)> reset;  ///< empty where the length is fixed
        std::function<Slot(std::size_t)> item;
        std::function<std::string&(std::size_t)> name;  ///< only for Named
    };
    std::variant<bool*, int*, std::int64_t*, double*, Quantity*, std::string*, std::filesystem::path*, Choice, Table,
                 Optional, List>
        place;
};

template <class T> Slot slot_of(T& member) {
    if constexpr (std::is_enum_v<T>) {
        return {Slot::Choice{[&] { return static_cast<std::size_t>(member); },
                             [&](std::size_t index) { member = static_cast<T>(index); }}};
    } else if constexpr (requires(Keys & keys) { member.declare(keys); }) {
        return {Slot::Table{[&](Keys& keys) { member.declare(keys); },
                            [&]([[maybe_unused]] Problems& problems) {
                                if constexpr (requires { member.check(problems); }) member.check(problems);
                            }}};
    } else if constexpr (std::is_constructible_v<decltype(Slot::place), T*>) {
        return {&member};
    } else if constexpr (requires { member.has_value(); }) {
        return {Slot::Optional{[&] { return member.has_value(); },
                               [&] { return slot_of(member ? *member : member.emplace(typename T::value_type{})); }}};
    } else {
        Slot::List list;
        list.size = [&] { return member.size(); };
        if constexpr (requires { member.clear(); }) list.reset = [&](std::size_t size) { member = T(size); };
        if constexpr (requires { member[0].second; }) {
            list.name = [&](std::size_t i) -> std::string& { return member[i].first; };
            list.item = [&](std::size_t i) { return slot_of(member[i].second); };
        } else {
            list.item = [&](std::size_t i) { return slot_of(member[i]); };
        }
        return {list};
    }
}

/// One declared key. Units, bounds and choices apply to every item of a list.
struct Key {
    struct Bound {
        double value;
        bool included;
    };
    std::string name;
    std::string doc;
    Slot slot;
    std::vector<std::string> units;
    std::vector<std::string> words;
    std::optional<Bound> lower, upper;
    std::string short_for;
    bool is_required = false;
    bool takes_single = false;
    bool is_changeable = false;

    /// The unit of a bare number. A Quantity may name several that measure different things; the first is its own.
    Key& unit(std::string symbol) {
        units.push_back(std::move(symbol));
        return *this;
    }
    /// The words for an enum's values 0, 1, ..., or those that a string may be. Letter case is free.
    Key& choices(std::vector<std::string> allowed) {
        words = std::move(allowed);
        return *this;
    }
    Key& above(double value) {
        lower = {value, false};
        return *this;
    }
    Key& at_least(double value) {
        lower = {value, true};
        return *this;
    }
    Key& below(double value) {
        upper = {value, false};
        return *this;
    }
    Key& at_most(double value) {
        upper = {value, true};
        return *this;
    }
    Key& required() {
        is_required = true;
        return *this;
    }
    /// A value that is not a table stands for { inner = value }.
    Key& shorthand(std::string inner) {
        short_for = std::move(inner);
        return *this;
    }
    /// A value that is not a list stands for a list of one.
    Key& or_single() {
        takes_single = true;
        return *this;
    }
    /// It, and every key within it, may be set in mid-run (see engine/case/changes.hpp).
    Key& changeable() {
        is_changeable = true;
        doc += " A [[change]] can set it in mid-run.";
        return *this;
    }
};

/// The keys of one table, bound to the members of one struct.
class Keys {
public:
    Keys() = default;
    explicit Keys(const Slot::Table& table) { table.declare(*this); }

    template <class T> Key& add(std::string_view name, T& member, std::string_view doc) {
        return add_slot(name, slot_of(member), doc);
    }
    Key& add_slot(std::string_view name, Slot slot, std::string_view doc);

    auto begin() const { return keys_.begin(); }
    auto end() const { return keys_.end(); }

private:
    std::deque<Key> keys_;
};

template <class... Functions> struct Overloaded : Functions... { using Functions::operator()...; };
template <class... Functions> Overloaded(Functions...) -> Overloaded<Functions...>;

}  // namespace vivace
