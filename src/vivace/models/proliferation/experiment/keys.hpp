#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/generations.hpp"
#include "vivace/models/proliferation/branching/model_keys.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"

namespace vivace::proliferation {

/// What was measured: the keys that predictions, simulations and fits share.
struct ExperimentKeys {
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

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

const std::string& name_of(Start start);

inline Resolution resolution_for(Accuracy accuracy) {
    return accuracy == Accuracy::fast ? fast_resolution : reference_resolution;
}

}  // namespace vivace::proliferation
