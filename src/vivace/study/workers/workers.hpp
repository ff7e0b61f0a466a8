#pragma once

// A study's runs are each a `vivace run` of its own, so that one that crashes takes no other with it.

#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>

#include "vivace/core/error.hpp"
#include "vivace/engine/context.hpp"

namespace vivace {

/// Where runs can go.
struct Workers {
    std::filesystem::path program;
    std::string device = "auto";
    int rank_on_host = 0;
    std::optional<double> max_seconds;
    std::vector<std::string> flags = {};        ///< for every run
    std::vector<std::string> ray_command = {};  ///< if not empty, python/vivace/_ray/tasks.py, which takes all runs
};

struct Order {
    std::filesystem::path snapshot;  ///< a saved CaseSnapshot
    std::filesystem::path folder;
    std::vector<std::string> settings;
    bool gains_from_gpu = true;
    std::vector<std::string> flags = {};
};

/// With which a study's run begins its message, if it had too little memory.
inline constexpr std::string_view shortage_mark = "too little memory: ";

struct Receipt {
    int status = 75;      ///< the run's exit status, or a negated signal; that of a stopped run if it never began
    std::string message;  ///< of a failure

    bool finished() const { return status == 0; }
    bool stopped() const { return status == 75; }
    /// Whether it failed for want of memory, and not through the values that it was given.
    bool short_of_memory() const { return status == -SIGKILL || message.starts_with(shortage_mark); }
    /// How a study ends that cannot do without this failed run.
    Exit failure() const { return status == 2 ? Exit::bad_input : status == 3 ? Exit::numerical : Exit::other; }
};

/// Runs orders, from their checkpoints where they have any, until all have ended or the study is asked to stop.
/// A run that is refused memory beside the others is tried again alone. `progress` hears how many have ended, where
/// that is known.
using RunAll =
    std::function<std::vector<Receipt>(const std::vector<Order>&, const std::function<void(std::size_t)>& progress)>;

/// Runs `work` on the root. The orders that it gives are dealt out to all ranks, and by each to its cores or GPUs.
void with_workers(const Workers& workers, const Context& context, const std::function<void(const RunAll&)>& work);

/// Makes this program end with its parent, if that is a study.
void follow_study();

}  // namespace vivace
