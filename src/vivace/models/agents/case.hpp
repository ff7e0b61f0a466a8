#pragma once

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// The way from an agents case's keys to its simulation.
class AgentsCase final : public Case {
public:
    /// After prepare().
    const CompiledModel& compiled() const { return compiled_; }

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return parameters_.output; }
    ResultUnits units() const override;
    bool gains_from_gpu() const override;
    std::vector<std::string> free_keys() const override { return {"domain.boxes"}; }
    void migrate_stored(Json& stored) const override;
    Plan prepare(const Context& context, Problems& problems) override;
    void check_change(const Case& before, const Case& after, double at, Problems& problems) const override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    Parameters parameters_;
    CompiledModel compiled_;
};

}  // namespace vivace::agents
