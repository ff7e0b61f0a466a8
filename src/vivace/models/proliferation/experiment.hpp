#pragma once

// What was measured: the part of a case that predictions, simulations and fits share.

#include "vivace/engine/case.hpp"
#include "vivace/models/proliferation/acquisition.hpp"
#include "vivace/models/proliferation/generations.hpp"
#include "vivace/models/proliferation/observation.hpp"

namespace vivace::proliferation {

/// One time of the chase, ready for use.
struct Sample {
    std::string name;  ///< for people: "240 h"
    Dilution dilution;
    std::optional<Observation> observed = {};
    double below_threshold = 0, above_bins = 0;  ///< the observed cells that are left out
    bool held_out = false;
};

class ExperimentCase : public Case {
public:
    struct SampleKeys {
        double time = 0;
        std::optional<std::filesystem::path> file, initial;
        bool held_out = false;
        void declare(Keys& keys);
    };
    struct BinKeys {
        int count = 100;
        std::optional<double> min, max;
        void declare(Keys& keys);
    };
    struct AutofluorescenceKeys {
        std::optional<double> mean, sd;
        std::optional<std::filesystem::path> file;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };

    Start start_mode = Start::growing;
    double threshold = 0;
    BinKeys bins;
    Acquisition acquisition;
    InitialKeys initial;
    std::optional<double> founders;
    std::vector<SampleKeys> sample_keys;
    std::optional<AutofluorescenceKeys> autofluorescence;
    Output output;

    std::vector<Histogram> initials;  ///< one for each file; like the next, filled by load()
    std::vector<Sample> samples;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    bool gains_from_gpu() const override { return false; }

    Resolution resolution() const { return accuracy == Accuracy::fast ? fast_resolution : reference_resolution; }

protected:
    /// Reads the files. `smooth` is for a fit of the label's own parameters.
    Plan load(const Context& context, Problems& problems, bool smooth = false);

private:
    std::shared_ptr<const Cytometer> make_cytometer(const std::vector<Histogram>& all, Log& log, Problems& problems);
};

const std::string& name_of(Start start);

}  // namespace vivace::proliferation
