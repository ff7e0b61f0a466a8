#pragma once

#include "vivace/engine/case/batch.hpp"
#include "vivace/study/study.hpp"

namespace vivace {

/// One case of a sweep, in all the runs.
struct SweptCase {
    /// What reading a run's variant has told.
    struct Variant {
        int revision = 0;
        bool gains_from_gpu = false;
        double trace_start = 0;
    };

    std::string name;
    CaseSnapshot* snapshot;
    Settings typed = {};
    std::vector<std::string> keys = {};               ///< that the study varies
    std::vector<const Design::Factor*> factors = {};  ///< for each of those
    std::vector<Variant> variants = {};               ///< of one that was not read, those of the last that was
    std::vector<VariantResult> results = {};
    ResultUnits units = {};
    std::optional<Batchable::Sizes> batch_sizes = {};  ///< if its runs go in batches

    /// `study` is the file that messages blame.
    Settings settings_of(std::size_t run, const std::string& study) const {
        Settings settings = typed;
        for (std::size_t k = 0; k < keys.size(); ++k) settings.push_back({keys[k], factors[k]->values[run], study});
        return settings;
    }
};

/// How the runs of a case are done and kept: each in a folder of its own, or in batches.
class CaseRuns {
public:
    struct Order {
        RunRequest request;
        std::size_t runs;
        std::function<void(RunStatus status)> take;
    };

    virtual ~CaseRuns() = default;

    /// Takes up the results that the study's folder holds. Returns how many it has erased as another revision's.
    virtual std::size_t restore() = 0;
    /// For the runs that are still to be done.
    virtual std::vector<Order> orders() = 0;
    /// Gives these finished runs their traces, or returns the orders that will.
    virtual std::vector<Order> fetch_traces(const std::vector<std::size_t>& runs) = 0;
};

std::unique_ptr<CaseRuns> runs_in_folders(SweptCase& swept, const StudyOptions& options, bool are_brief);
std::unique_ptr<CaseRuns> runs_in_batches(SweptCase& swept, ResultsFolder& folder, const std::vector<Seat>& seats);

inline VariantResult failure_of(const RunStatus& status) {
    return {.exit = status.stopped() ? Exit::stopped : status.failure(), .message = status.message};
}

}  // namespace vivace
