#pragma once

#include <atomic>
#include <nlohmann/json.hpp>

#include "vivace/core/describe_keys.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// A prepared input, which never changes.
template <class T> struct SharedInput {
    std::shared_ptr<const T> value;
    /// No other input has had it. What is made from this one has it in its key, and so is made again whenever this is,
    /// even for a file that changed in place.
    std::uint64_t id = 0;

    const T& operator*() const { return *value; }
    const T* operator->() const { return value.get(); }
};

inline std::uint64_t next_input_id() {
    static std::atomic<std::uint64_t> last;
    return ++last;
}

/// shared_input(), for a key that lists all that `make` depends on. Warnings are best given outside it, from the
/// result.
template <class Make>
auto prepare_once(const Context& context, const std::vector<Json>& key, const Make& make, InputCache::Files& files) {
    using T = decltype(make());
    struct Numbered {
        T value;
        std::uint64_t id;
    };
    const auto entry = shared_input(context, Json(key), files, [&] { return Numbered{make(), next_input_id()}; });
    return SharedInput<T>{.value = {entry, &entry->value}, .id = entry->id};
}

template <class Make> auto prepare_once(const Context& context, const std::vector<Json>& key, const Make& make) {
    InputCache::Files none;
    return prepare_once(context, key, make, none);
}

/// The values of a table of keys, or of one member of it, for such a list.
template <class T> Json values_of(T member) { return resolved(slot_of(member)); }

inline Json values_of(const CellKind& cell) { return cell.identity(); }

inline Json values_of(const std::vector<CellKind>& cells) {
    Json values = Json::array();
    for (const CellKind& cell : cells) values.push_back(values_of(cell));
    return values;
}

}  // namespace vivace::cardiac
