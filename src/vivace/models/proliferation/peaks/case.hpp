#pragma once

#include "vivace/models/proliferation/experiment/units.hpp"
#include "vivace/models/proliferation/peaks/plate.hpp"

namespace vivace::proliferation {

/// The task `peaks`: from PeaksParameters to a Plate, and on to make_peak_search().
class PeaksCase final : public Case {
public:
    PeaksParameters parameters;
    std::optional<Plate> inputs;  ///< after prepare()

    void declare(Keys& keys) override { parameters.declare(keys); }
    void check(Problems& problems) override { parameters.check(problems); }
    const Output& output_keys() const override { return parameters.output; }
    ResultUnits units() const override { return peaks_units(); }
    bool gains_from_gpu() const override { return false; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::proliferation
