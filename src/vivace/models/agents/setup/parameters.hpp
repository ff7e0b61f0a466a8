#pragma once

#include "vivace/engine/case/drug.hpp"
#include "vivace/models/agents/setup/keys.hpp"
#include "vivace/models/agents/setup/type_keys.hpp"

namespace vivace::agents {

/// The keys of an agents case, beyond those that the engine declares.
struct Parameters {
    int replicas = 1;
    std::optional<bool> lineage;
    std::optional<std::filesystem::path> rules_file;
    std::optional<Conventions> conventions;
    double attack_spring = 0.01;
    std::optional<std::string> drug_time_unit;
    DomainKeys domain;
    TimeKeys time;
    Named<SubstanceKeys> substances;
    Named<TypeKeys> types;
    std::vector<GroupKeys> groups;
    std::vector<Drug> drugs;
    NumericsKeys numerics;
    AgentsOutput output;

    void declare(Keys& keys);
    void check(Problems& problems, Accuracy accuracy);

    /// Whether it follows those releases of PhysiCell.
    bool before_1_14() const { return conventions == Conventions::physicell_1_13; }
};

}  // namespace vivace::agents
