#include "vivace/device/launch_teams.cuh"
#include "vivace/models/receptors/dynamics/advance.hpp"
#include "vivace/models/receptors/dynamics/cluster_counts.hpp"

using namespace vivace::receptors;

VIVACE_TEAMS(Advance<GatedLaw<float>>);
VIVACE_TEAMS(Advance<GatedLaw<double>>);
VIVACE_TEAMS(Advance<PatchyLaw<float>>);
VIVACE_TEAMS(Advance<PatchyLaw<double>>);
VIVACE_TEAMS(CountClusters<GatedLaw<float>>);
VIVACE_TEAMS(CountClusters<GatedLaw<double>>);
VIVACE_TEAMS(CountClusters<PatchyLaw<float>>);
VIVACE_TEAMS(CountClusters<PatchyLaw<double>>);
