#pragma once

#include "vivace/models/cardiac/observe/ecg.hpp"
#include "vivace/models/cardiac/observe/voltage_moments.hpp"

namespace vivace::cardiac {

/// Those that look at a whole tissue. They hold none of its state, so its branches share them.
struct Observers {
    VoltageMoments moments;
    std::optional<Ecg> ecg;
};

}  // namespace vivace::cardiac
