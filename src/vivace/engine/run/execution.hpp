#pragma once

#include "vivace/core/error.hpp"
#include "vivace/engine/case/model.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/run/time_loop.hpp"

namespace vivace {

class Snapshot;

/// A change or a copy would set the case up again from a file that is no longer the same. The job is whole.
class EditedInputError : public InputError {
public:
    using InputError::InputError;
};

/// A prepared case at work: its job, which is replaced at each [[change]]. Every call is collective.
class Execution {
public:
    /// Starts the job as it is after so many of the case's changes. The case must outlive this.
    Execution(LoadedCase& prepared, Context context, std::size_t changes_made = 0);

    /// A copy of a simulation, which goes on by itself.
    Execution(Execution& original, Context context);

    Job& job() const { return *job_; }
    const Context& context() const { return context_; }
    const LoadedCase& loaded() const { return changed_ ? *changed_ : original_; }
    std::size_t changes_made() const { return changes_made_; }

    /// Notes what these inputs hold now. Changes and copies are refused once one of them holds anything else.
    void watch_inputs(const std::vector<std::filesystem::path>& inputs);

    /// The case with every default, and with the changes that were made by hand.
    Json resolved() const;

    /// Makes the changes that are due, and does a piece of work; a simulation goes no further than `until`.
    void work(const Destination& destination, double until = INFINITY);

    /// Adds a change at the present time, and makes it. After an InputError, all is as it was.
    void change_now(std::vector<std::string> settings, const Destination& destination);

private:
    TimeLoop& loop() const { return *job_->as_time_loop(); }
    void make_due_changes(const Destination& destination);
    void make_next_change(const Destination& destination);
    std::unique_ptr<LoadedCase> prepared_after(std::size_t changes) const;
    void restart(std::unique_ptr<LoadedCase> next, Snapshot& state, Archive::Purpose purpose,
                 const Recording& recording);

    LoadedCase& original_;
    Context context_;
    std::vector<Change> changes_;
    std::size_t changes_made_;
    std::map<std::filesystem::path, std::string> checksums_;  // on the root
    std::unique_ptr<LoadedCase> changed_;                     // the job's case, unless that is the original
    std::unique_ptr<Job> job_;
};

}  // namespace vivace
