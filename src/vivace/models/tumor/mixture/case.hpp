#pragma once

#include "vivace/models/tumor/mixture/inputs.hpp"

namespace vivace::tumor {

/// The task `simulate`: from Parameters to Inputs, and on to make_simulation().
class MixtureCase final : public Case {
public:
    Parameters parameters;
    std::optional<Inputs> inputs;  ///< after prepare()

    void declare(Keys& keys) override;
    void check(Problems& problems) override { parameters.check(accuracy, problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override;
    bool gains_from_gpu() const override;
    Plan prepare(const Context& context, Problems& problems) override;
    void check_change(const Case& before, const Case& after, double at, Problems& problems) const override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::tumor
