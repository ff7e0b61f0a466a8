#pragma once

#include "vivace/models/proliferation/experiment/units.hpp"
#include "vivace/models/proliferation/forward/inputs.hpp"

namespace vivace::proliferation {

/// The task `predict`: from ForwardParameters to ForwardInputs, and on to make_prediction().
class PredictCase final : public Case {
public:
    ForwardParameters parameters;
    std::optional<ForwardInputs> inputs;  ///< after prepare()

    void declare(Keys& keys) override { parameters.declare(keys); }
    void check(Problems& problems) override { parameters.check(problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override { return experiment_units(); }
    bool gains_from_gpu() const override { return false; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

/// The task `simulate`: the same, but on to make_replicas().
class SimulateCase final : public Case {
public:
    ForwardParameters parameters;
    ReplicaKeys replica_keys;
    std::optional<ForwardInputs> inputs;  ///< after prepare()

    void declare(Keys& keys) override;
    void check(Problems& problems) override { parameters.check(problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override { return experiment_units(); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    ReplicaWork work_{};
};

}  // namespace vivace::proliferation
