#pragma once

#include <functional>

#include "vivace/core/vec3.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"

namespace vivace::cardiac {

/// The cells at a tissue's unknowns, and what is done to them.
struct MonodomainProblem {
    /// Cells that are alike: those of one region, under the same stimuli.
    struct Class {
        CellKeys cell;
        CellState initial;
        std::vector<std::size_t> stimuli;
    };
    std::vector<Class> classes;  ///< all of one cell model
    std::vector<Pulses> stimuli;

    // For each of the whole tissue's unknowns:
    std::vector<std::uint16_t> cell_class;
    std::vector<std::int32_t> ids;  ///< in the user's numbering
    std::vector<double> mass;
    std::span<const Vec3> positions;

    std::vector<std::int32_t> sampled;                  ///< unknowns whose voltage is wanted at every step
    std::function<std::string(std::size_t row)> place;  ///< of one of this rank's rows, for a message

    CellNumerics numerics;
    double dt = 0;
    Thresholds thresholds;
    int kept_beats = 0;
};

}  // namespace vivace::cardiac
