#pragma once

#include "vivace/models/agents/case.hpp"

namespace vivace::agents {

/// Fills in the compiled model's vocabulary and groups of cells. Reads their files.
void compile_groups(AgentsCase& setup, Problems& problems, Log& log);

/// Then its types and rules, and what follows from them. Reads the files of rules.
void compile_biology(AgentsCase& setup, Problems& problems, Log& log);

/// Runs a look-up in the vocabulary, and notes its failure against a key.
void looking_up(Problems& problems, const std::string& key, const std::function<void()>& look_up);

}  // namespace vivace::agents
