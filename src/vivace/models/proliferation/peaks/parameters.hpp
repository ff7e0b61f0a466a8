#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/model_keys.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"

namespace vivace::proliferation {

/// The keys of the task `peaks`.
struct PeaksParameters {
    struct Window {
        int bins = 128;
        std::optional<double> min, max;
        void declare(Keys& keys);
    };
    struct Stimulated {
        std::optional<double> time;
        std::filesystem::path file;
        void declare(Keys& keys);
    };

    Acquisition acquisition;
    std::optional<double> background;
    int generations = 7;
    int starts = 48;
    std::optional<Positive> undivided, ratio, width;
    Window window;
    InitialKeys initial;
    std::vector<Stimulated> samples;
    Output output;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

}  // namespace vivace::proliferation
