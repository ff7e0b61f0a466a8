#pragma once

// What a pool and a worker say to each other. Each message is a table with one of these keys:
//
//     to the worker   run     a RunRequest, with its `ticket`, its `threads` and the `allowance` of the host's memory
//                     stop    the ticket of a run that is to stop at its next pause
//                     grant   the memory that it asked for is its own
//     to the pool     ready   once, with the `machine`, its `cores` and its `free` bytes
//                     ask     for so many bytes in all, beyond its allowance; it `holds` some of them, and waits
//                     status  a RunStatus, and whether the worker `ends` after it

#include <filesystem>

#include "vivace/core/error.hpp"
#include "vivace/core/setting.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {

struct RunRequest {
    std::shared_ptr<const std::string>
        source;  ///< what the worker makes a case from: for a study, a CaseSnapshot's text
    Settings settings = {};
    std::filesystem::path folder = {};  ///< without one it runs in memory
    bool is_brief = false;              ///< as in FolderOptions
    bool gains_from_gpu = true;
    std::optional<double> max_seconds = {};
    Json batch = {};  ///< a BatchOrder, for many runs in one. Their results come back as its status's summary
};

struct RunStatus {
    int exit =
        static_cast<int>(Exit::stopped);  ///< as a command's, or a negated signal; also of a run that never began
    std::string message = {};             ///< of a failure
    bool was_refused_memory = false;
    Json summary = {};   ///< unless it has failed, or never began
    Series series = {};  ///< of a run in memory

    bool finished() const { return exit == static_cast<int>(Exit::finished); }
    bool stopped() const { return exit == static_cast<int>(Exit::stopped); }
    /// Whether it failed for want of memory, and not through the values that it was given.
    bool short_of_memory() const;
    /// How a study ends that cannot do without this failed run.
    Exit failure() const { return exit == 2 ? Exit::bad_input : exit == 3 ? Exit::numerical : Exit::other; }

    /// Of a run whose worker has ended with this status.
    static RunStatus of_crash(int exit);
};

Json to_message(const RunRequest& request);
RunRequest request_in(const Json& message);
Json to_message(const RunStatus& status);
RunStatus status_in(Json message);

}  // namespace vivace
