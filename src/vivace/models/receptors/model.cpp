#include "vivace/models/receptors/model.hpp"

#include "vivace/models/receptors/membrane_case.hpp"
#include "vivace/models/receptors/tasks.hpp"

namespace vivace::receptors {

Model model() {
    return {"receptors",
            "Whether receptors and ligands on a membrane form signaling clusters.",
            {{"simulate", "Brownian motion of discs with binding sites, in as many replicas as asked.",
              make_case<MembraneCase>},
             {"analyze", "Ripley's K and the pair correlation of a measured table of points.", make_analysis,
              /*revision=*/1}},
            {{"receptors-cpu", "The TNF case of Braun et al. (2012) on one core: 8 ms of its 100.", benchmark_cpu},
             {"receptors-gpu", "1,000 replicas of that: 3 ms of their 100.", benchmark_replicas},
             {"receptors-cell", "One replica of a million particles at that density, for 1 ms.", benchmark_cell},
             {"receptors-dense", "Patchy particles at 1,000 per um^2, in 128 replicas (on a CPU, one a thread).",
              benchmark_dense}}};
}

}  // namespace vivace::receptors
