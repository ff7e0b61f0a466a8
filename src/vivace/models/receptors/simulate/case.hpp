#pragma once

#include "vivace/models/receptors/simulate/inputs.hpp"

namespace vivace::receptors {

/// The task `simulate`: from SimulateParameters to SimulateInputs, and on to a BrownianSimulation.
class SimulateCase final : public Case {
public:
    SimulateParameters parameters;
    SimulateInputs inputs;  ///< after prepare()

    void declare(Keys& keys) override;
    void check(Problems& problems) override { parameters.check(problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override;
    bool gains_from_gpu() const override;
    void migrate_stored(Json& stored) const override;
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    void check_stored_species(Problems& problems) const;
};

}  // namespace vivace::receptors
