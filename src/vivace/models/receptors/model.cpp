// A task's Case leads to the rest. Each task has a folder, with its keys in `parameters` and what is prepared from them
// in `inputs`. simulate/ steps the system/ by the dynamics/, and analyze/ measures the points/.

#include "vivace/models/receptors/model.hpp"

#include "vivace/models/receptors/analyze/case.hpp"
#include "vivace/models/receptors/simulate/case.hpp"

namespace vivace::receptors {

Model model() {
    return {"receptors",
            "Whether receptors and ligands on a membrane form signaling clusters.",
            {{"simulate", "Brownian motion of discs with binding sites, in as many replicas as asked.",
              make_case<SimulateCase>},
             {"analyze", "Ripley's K and the pair correlation of a measured table of points.", make_case<AnalyzeCase>,
              /*revision=*/1}}};
}

}  // namespace vivace::receptors
