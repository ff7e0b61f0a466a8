#pragma once

#include "vivace/models/agents/output/units.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"
#include "vivace/models/agents/setup/type_keys.hpp"

namespace vivace::agents {

class AgentsCase final : public Case {
public:
    int replicas = 1;
    std::optional<bool> lineage;
    std::optional<std::filesystem::path> rules_file;
    std::optional<Conventions> conventions;
    double attack_spring = 0.01;
    DomainKeys domain;
    TimeKeys time;
    Named<SubstanceKeys> substances;
    Named<TypeKeys> types;
    std::vector<GroupKeys> groups;
    std::vector<Drug> drugs;
    NumericsKeys numerics;
    AgentsOutput output;

    CompiledModel compiled;  ///< made by prepare()

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(compiled); }
    bool gains_from_gpu() const override;
    std::vector<std::string> free_keys() const override { return {"domain.boxes"}; }
    void migrate_stored(Json& stored) const override;
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    void choose_steps(const Problems& problems, Log& log);
    void plan_substances(Problems& problems, Log& log);
    MemoryNeed memory(const Context& context) const;
};

}  // namespace vivace::agents
