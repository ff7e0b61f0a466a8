#pragma once

#include "vivace/engine/context/context.hpp"
#include "vivace/engine/run/job.hpp"

namespace vivace {

/// A numbered list of work items: replicas, fits, beats, pacing sites. The engine deals them out to the ranks in
/// batches, and keeps their results; those are all that a checkpoint holds. An item's result must depend only on
/// its number and on earlier results, never on the batch or the rank that it came in.
class Task {
public:
    using Results = std::vector<Json>;
    virtual ~Task() = default;

    /// What an item is, in the plural, and how many there are in all.
    virtual std::string item_name() const = 0;
    virtual std::size_t items() const = 0;

    /// How many of them can have run once `done` have: fewer than all where a stage builds on the one before.
    virtual std::size_t ready(std::size_t /*done*/) const { return items(); }

    /// The most items to give a rank at once, from item `first` on: enough to fill its device or its threads, and
    /// few enough to return within seconds. The same on every rank.
    virtual std::size_t batch_size(std::size_t /*first*/) const { return 1; }

    /// Runs the items from `first` up to `end`, on a context of one rank.
    virtual Results run(std::size_t first, std::size_t end, const Results& done, const Context& context) = 0;

    /// Called on the root alone, once every item is done.
    virtual void conclude(const Results& done, Outcome& outcome) = 0;
};

std::unique_ptr<Job> task_loop(std::unique_ptr<Task> task, const Context& context);

}  // namespace vivace
