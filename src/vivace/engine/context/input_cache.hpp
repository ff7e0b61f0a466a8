#pragma once

// Runs that differ in a few keys mostly read and prepare the same meshes, images and tables. A model wraps such work
// in shared_input(), and then a study's worker, a Python `Model` or a simulation that is copied or changed does it
// once.

#include <filesystem>
#include <list>
#include <mutex>
#include <typeindex>

#include "vivace/core/json.hpp"
#include "vivace/engine/context/context.hpp"

namespace vivace {

/// Keeps the last few prepared inputs of each type. Several threads may use one.
class InputCache {
public:
    using Files = std::vector<std::filesystem::path>;
    using Value = std::shared_ptr<const void>;

    Value get(std::type_index type, const Json& key, const Context& context, Files& files,
              const std::function<Value()>& make);

    /// Runs keep the values that they hold.
    void clear();

private:
    struct Entry;
    std::shared_ptr<const Entry> find(std::type_index type, const std::string& key);

    std::mutex mutex_;
    std::list<std::shared_ptr<const Entry>> entries_;  // the one that was used last comes first
};

/// What `make()` returns, or returned in an earlier run with the same `key`. That must hold every value that the result
/// depends on; resolved(slot_of(table)) gives those of a table of keys. The result is made again once a file has
/// changed: one that the key names, or one that `make` has added to `files`. Those additions, and its warnings, are
/// repeated for each run. So `make` must throw for bad input, not just note it. Collective.
template <class Make>
auto shared_input(const Context& context, const Json& key, InputCache::Files& files, const Make& make) {
    using T = const decltype(make());
    const auto make_shared = [&] { return std::shared_ptr<T>(new T(make())); };  // which need not be movable
    if (!context.inputs) return make_shared();
    return std::static_pointer_cast<T>(context.inputs->get(typeid(T), key, context, files, make_shared));
}

}  // namespace vivace
