#pragma once

// What is known of runs, from the queue and from their folders. Those made in a terminal count too.

#include "queue.hpp"

namespace vivace::app::serve {

/// A line about each, the latest first.
Json list_runs(const Queue::State& queue);

/// That line, and the run's files.
Json describe_run(const std::string& run, const Queue::State& queue);

/// Keeps a copy of a case as runs/NAME-NUMBER.toml, which later edits cannot change. Returns the run's name.
std::string new_run(const std::string& toml, const std::filesystem::path& file);

}  // namespace vivace::app::serve
