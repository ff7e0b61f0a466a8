#pragma once

// What the passes of compile() share.

#include <set>

#include "vivace/models/agents/setup/tables.hpp"

namespace vivace::agents {

/// A value to which a rule or a plug-in can take a type's behavior.
struct ReachedValue {
    int type, behavior;
    double value;
};

struct Compilation {
    Parameters& parameters;
    CompiledModel& model;
    const Context context;  ///< of this rank alone
    Problems& problems;

    std::vector<StatedRule> rules = {};
    std::vector<ReachedValue> reached = {};
    std::set<std::pair<int, int>> named = {};  ///< the types and behaviors that the case speaks of

    /// Runs a look-up in the vocabulary, and notes its failure against a key.
    void looking_up(const std::string& key, const std::function<void()>& look_up);
    /// Makes a behavior one that each cell holds for itself.
    Column& give_column(int which);
    /// Notes that a rule or a plug-in sets a type's behavior, and can take it to this value.
    void regulate(int type, int which, double value);
};

// The passes, in their order.

/// The [[cells]] tables. Reads their files.
void compile_groups(Compilation& compilation);
/// The types' constants and base values, and the rules that their tables state.
void compile_types(Compilation& compilation);
/// All rules, as responses, and the plug-ins. Reads the files of rules.
void compile_rules(Compilation& compilation);
/// What the cells can do, and how quickly.
void compile_features(Compilation& compilation);
void compile_steps(Compilation& compilation);
/// The substances and their drugs.
void compile_substances(Compilation& compilation);

}  // namespace vivace::agents
