#pragma once

// Questions whose answers take reading a user's files. Each is put, as JSON, to a child of its own.

#include <functional>
#include <string>
#include <vector>

#include "vivace/core/json.hpp"
#include "vivace/engine/context/context.hpp"

namespace vivace::app::serve {

/// How this program is started again. Users' files are read in children, so that a crash, or the
/// end of the memory, takes nothing else with it.
struct ChildOptions {
    std::string device;
    int threads = 0;
    bool plugins = false;

    std::vector<std::string> after(std::vector<std::string> command) const;
};

/// Throws what the worker threw, or says that it died.
Json ask_worker(const ChildOptions& options, const std::string& question, const Json& about);

/// The other end: answers the question on standard input.
void answer_as_worker(const std::function<Context()>& open_context);

}  // namespace vivace::app::serve
