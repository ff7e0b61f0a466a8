#pragma once

#include <nlohmann/json.hpp>

#include "vivace/models/proliferation/experiment/keys.hpp"

namespace vivace::proliferation {

/// What all the files of an experiment hold, after compensation and gates.
struct ExperimentTubes {
    /// One sample's.
    struct Chase {
        Histogram start;
        Tube end = {};  ///< without cells if the sample has no file
        bool changes_voltage = false;
    };
    std::vector<Tube> initials;  ///< one for each file of [initial]
    std::vector<Chase> chases;
    std::optional<Histogram> unstained;
    Json source;  ///< all that these depend on, as a key of shared_input()
};

/// Runs share the result. Throws InputError. Collective.
std::shared_ptr<const ExperimentTubes> read_tubes(const ExperimentKeys& keys, const Context& context);

}  // namespace vivace::proliferation
