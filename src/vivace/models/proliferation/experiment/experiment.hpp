#pragma once

// What was measured: the part of a case that predictions, simulations and fits share.

#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/generations.hpp"
#include "vivace/models/proliferation/branching/model_keys.hpp"
#include "vivace/models/proliferation/branching/observation.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"
#include "vivace/models/proliferation/experiment/units.hpp"

namespace vivace::proliferation {

/// What is known of a tube's scale before the fit: its logarithm is normal, and so is that of its initial tube.
struct Drift {
    double sd = 0;  ///< 0 for a scale that is fixed or free
    double center = 0;
    std::size_t initial = 0;  ///< the same number for samples that share their initial tube
};

/// One time of the chase, ready for use.
struct Sample {
    std::string name;  ///< for people: "240 h"
    Dilution dilution;
    std::optional<Observation> observed = {};
    double below_threshold = 0, above_bins = 0;  ///< the observed cells that are left out
    bool held_out = false;
    std::size_t number = 0;  ///< among the case's samples
    Drift drift = {};

    /// With the scale that a fitted population model gives its tube.
    Dilution dilution_under(const PopulationModel& model) const {
        return model.scales.empty() ? dilution : dilution.with_scale(model.scales[number]);
    }
};

class ExperimentCase : public Case {
public:
    struct SampleKeys {
        double time = 0;
        std::optional<std::filesystem::path> file, initial;
        bool held_out = false;
        std::optional<Positive> scale;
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

    std::vector<Tube> initials;  ///< one for each file; like the next, filled by load()
    std::vector<Sample> samples;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    bool gains_from_gpu() const override { return false; }

    Resolution resolution() const { return accuracy == Accuracy::fast ? fast_resolution : reference_resolution; }

protected:
    /// Reads the files, and makes sharp samples of them. One without cells is kept, as if it had no file.
    Plan load(const Context& context, Problems& problems);
    /// After load(). Smooth ones are for a fit of the label's parameters or of the scales.
    std::vector<Sample> make_samples(bool smooth) const;
    bool changes_voltage(std::size_t sample) const { return tubes_[sample].changes_voltage; }

private:
    /// What a sample's files hold.
    struct Tubes {
        Histogram start;
        Tube end = {};
        bool changes_voltage = false;
    };
    void make_cytometer(Log& log, Problems& problems);
    void check_tubes(Log& log, Problems& problems);

    std::vector<Tubes> tubes_;
    std::shared_ptr<const Cytometer> cytometer_;
};

const std::string& name_of(Start start);

}  // namespace vivace::proliferation
