#pragma once

#include "vivace/io/text/csv.hpp"

namespace vivace::cardiac {

/// In ms; NaN where the recording ends too soon.
struct EcgIntervals {
    double qrs, qt;
};

/// Of the beat that begins at `onset`, over all leads together.
EcgIntervals measure_intervals(const Series& leads, double onset);

}  // namespace vivace::cardiac
