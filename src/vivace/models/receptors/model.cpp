#include "vivace/models/receptors/model.hpp"

#include "vivace/models/receptors/analyze/case.hpp"
#include "vivace/models/receptors/simulate/case.hpp"

namespace vivace::receptors {

Model model() {
    return {"receptors",
            "Whether receptors and ligands on a membrane form signaling clusters.",
            {{"simulate", "Brownian motion of discs with binding sites, in as many replicas as asked.",
              make_case<SimulateCase>},
             {"analyze", "Ripley's K and the pair correlation of a measured table of points.", make_analysis,
              /*revision=*/1}}};
}

}  // namespace vivace::receptors
