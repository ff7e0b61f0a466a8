#pragma once

#include "vivace/io/particles/discs.hpp"
#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// One replica in full, for files and figures: which particles are bonded, and the shape of each cluster.
struct Configuration {
    struct Cluster {
        std::vector<int> members;      ///< the first has the smallest number, and names the cluster
        std::vector<int> composition;  ///< by species
        Vec2 center;
    };
    std::vector<Pose> poses;
    std::vector<int> species;
    std::vector<DiscFrame::Bond> bonds;
    std::vector<int> cluster_of;
    std::vector<Vec2> unwrapped;    ///< positions that keep a cluster whole across a periodic edge
    std::vector<Cluster> clusters;  ///< of two or more, the largest first

    Configuration(const System& system, std::vector<Pose> given);

    DiscFrame frame(const System& system) const;
};

}  // namespace vivace::receptors
