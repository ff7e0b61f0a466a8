#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/receptors/points/measured.hpp"
#include "vivace/models/receptors/points/spatial.hpp"

namespace vivace::receptors {

/// The keys of the task `analyze`.
struct AnalyzeParameters {
    MeasuredKeys table;
    Boundary boundary = Boundary::reflecting;
    bool outline = true;
    SpatialKeys spatial;
    Output output;

    void declare(Keys& keys);
};

}  // namespace vivace::receptors
