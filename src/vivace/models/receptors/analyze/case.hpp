#pragma once

#include "vivace/models/receptors/analyze/inputs.hpp"

namespace vivace::receptors {

/// The task `analyze`: from AnalyzeParameters to AnalyzeInputs, and on to make_analysis().
class AnalyzeCase final : public Case {
public:
    AnalyzeParameters parameters;
    std::optional<AnalyzeInputs> inputs;  ///< after prepare()

    void declare(Keys& keys) override { parameters.declare(keys); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override;
    bool gains_from_gpu() const override { return false; }
    void migrate_stored(Json& stored) const override;
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::receptors
