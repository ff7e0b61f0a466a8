// A task's Case leads to the rest: `predict` and `simulate` are in forward/, and the others in fit/ and peaks/. Files
// become histograms in cytometry/, and samples in experiment/. A model's histogram is computed in branching/, or
// simulated in lineages/.

#include "vivace/models/proliferation/model.hpp"

#include "vivace/models/proliferation/fit/case.hpp"
#include "vivace/models/proliferation/forward/case.hpp"
#include "vivace/models/proliferation/import.hpp"
#include "vivace/models/proliferation/peaks/case.hpp"

namespace vivace::proliferation {

Model model() {
    return {
        "proliferation",
        "Which sub-populations divide, and how fast, from the dilution of a fluorescent label.",
        {{"predict", "The exact expected histogram.", make_case<PredictCase>, /*revision=*/1},
         {"simulate", "Grows every lineage at random, for the spread between replicas.", make_case<SimulateCase>,
          /*revision=*/1},
         {"fit", "Fits candidate models to measured histograms, and ranks them.", make_case<FitCase>, /*revision=*/1},
         {"peaks", "Counts the generations of a dye such as CFSE, without kinetics.", make_case<PeaksCase>,
          /*revision=*/1}},
        {{".prc", import_case}, {"", import_case}}};
}

}  // namespace vivace::proliferation
