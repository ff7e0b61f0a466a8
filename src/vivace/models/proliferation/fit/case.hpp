#pragma once

#include "vivace/models/proliferation/experiment/units.hpp"
#include "vivace/models/proliferation/fit/inputs.hpp"

namespace vivace::proliferation {

/// The task `fit`: from FitParameters to FitInputs, and on to make_fit().
class FitCase final : public Case {
public:
    FitParameters parameters;
    std::optional<FitInputs> inputs;  ///< after prepare()

    void declare(Keys& keys) override { parameters.declare(keys); }
    void check(Problems& problems) override { parameters.check(problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override { return experiment_units(); }
    bool gains_from_gpu() const override { return parameters.options.method == FitParameters::Source::simulation; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::proliferation
