#pragma once

#include <memory>

#include "vivace/models/agents/state/columns.hpp"

namespace vivace::agents {

class Tissue;
struct CompiledModel;

/// A step's divisions on this rank. The daughter of `mothers[k]` is in the row `first_daughter + k`.
struct Divisions {
    View<const std::int32_t> mothers;
    std::size_t count, first_daughter;
};

/// One part of a step. Each tissue has its own, and all its ranks run them together, so a stage may make collective
/// calls. Its members are working space only: whatever must last from step to step goes into columns.
/// Its kernels and its columns go into a header that does not include tissue.hpp, so that kernels.cu can list them.
class Stage {
public:
    virtual ~Stage() = default;

    // A subclass hides these two where it needs to.

    /// A stage that the case has no use for is left out, and costs nothing.
    static bool is_needed(const CompiledModel& /*model*/) { return true; }
    /// Registers its columns. This is called also for a stage that is left out.
    static void declare_columns(const CompiledModel& /*model*/, Columns& /*columns*/) {}

    virtual void run(Tissue& tissue) = 0;

    /// For what the columns' own rules of division cannot say.
    virtual void after_divisions(Tissue& /*tissue*/, const Divisions& /*divisions*/) {}

    /// Whether this is the stage that calls Tissue::pause(), and at which a paused step goes on.
    virtual bool can_pause() const { return false; }
};

/// An entry in a list of stages.
struct StageKind {
    bool (*is_needed)(const CompiledModel& model);
    void (*declare_columns)(const CompiledModel& model, Columns& columns);
    std::unique_ptr<Stage> (*make)(const Tissue& tissue);
};
using StageList = std::span<const StageKind>;

/// The entry for a subclass of Stage, whose constructor takes the tissue or nothing.
template <class T> constexpr StageKind stage() {
    const auto make = []([[maybe_unused]] const Tissue& tissue) -> std::unique_ptr<Stage> {
        if constexpr (std::is_constructible_v<T, const Tissue&>) {
            return std::make_unique<T>(tissue);
        } else {
            return std::make_unique<T>();
        }
    };
    return {.is_needed = T::is_needed, .declare_columns = T::declare_columns, .make = make};
}

/// The core's columns, and then those of each stage.
Columns columns_of(const CompiledModel& model, StageList stages);

}  // namespace vivace::agents
