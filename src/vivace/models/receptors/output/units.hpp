#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::receptors {

inline ResultUnits result_units() {
    return {{{"nm", {"*bond_length", "spatial.h", "spatial.imaged_h"}},
             {"nm^2", {"spatial.k", "spatial.imaged_k"}},
             {"1", {"spatial.g", "spatial.imaged_g"}},
             {"um^-2", {"density"}},
             {ResultUnits::count,
              {"*bonds", "*free", "*largest", "*cluster*", "*motifs.*", "final.rules.*", "mean.rules.*",
               "series:rules.*"}}}};
}

}  // namespace vivace::receptors
