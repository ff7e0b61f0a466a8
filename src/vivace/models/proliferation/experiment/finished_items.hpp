#pragma once

#include <nlohmann/json.hpp>

#include "vivace/device/for_each.hpp"
#include "vivace/engine/run/task.hpp"

namespace vivace::proliferation {

/// A task's finished items, all by today's method. A checkpoint may hold some that an earlier release found under
/// another misfit, or in other coordinates; those lack today's stamp, and are done again.
class FinishedItems {
public:
    using Redo = std::function<Json(std::size_t item, const Json& stored)>;

    explicit FinishedItems(Device host) : host_(host) {}

    static Json stamped(Json result) {
        result["revision"] = revision;
        return result;
    }

    /// The first `end` items at least.
    const Task::Results& up_to(std::size_t end, const Task::Results& done, const Redo& redo) {
        const std::size_t first = items_.size();
        if (end <= first) return items_;
        items_.resize(end);
        parallel_for(host_, end - first, [&](std::size_t i) {
            const Json& stored = done[first + i];
            const bool is_current = stored.is_object() && stored.value("revision", 1) == revision;
            items_[first + i] = is_current ? stored : redo(first + i, stored);
        });
        return items_;
    }

private:
    static constexpr int revision = 3;
    Device host_;
    Task::Results items_;
};

}  // namespace vivace::proliferation
