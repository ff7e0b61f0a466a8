#pragma once

#include "vivace/models/receptors/analyze/parameters.hpp"

namespace vivace::receptors {

/// A window, and the chosen points in it.
struct Sample {
    std::optional<Window> shape;  ///< unless it is the whole rectangle
    std::vector<Vec2> points, centers;
    std::size_t outside = 0;  ///< dots beyond an outline
    double area = 0;          ///< in µm²
};

/// What has been read and worked out for an analysis before it starts.
struct AnalyzeInputs {
    PointTable table;
    Membrane window;
    Sample sample;
    std::optional<Sample> other;  ///< where the points' groups could be cells as well as clusters
};

/// It fills in the parameters' defaults. Throws InputError. Collective.
AnalyzeInputs prepare_inputs(AnalyzeParameters& parameters, const Context& context, Problems& problems);

}  // namespace vivace::receptors
