#include "vivace/models/proliferation/model.hpp"

#include "vivace/models/proliferation/experiment/tasks.hpp"
#include "vivace/models/proliferation/fit/case.hpp"
#include "vivace/models/proliferation/import.hpp"

namespace vivace::proliferation {

Model model() {
    return {
        "proliferation",
        "Which sub-populations divide, and how fast, from the dilution of a fluorescent label.",
        {{"predict", "The exact expected histogram.", make_prediction, /*revision=*/1},
         {"simulate", "Grows every lineage at random, for the spread between replicas.", make_simulation,
          /*revision=*/1},
         {"fit", "Fits candidate models to measured histograms, and ranks them.", make_case<FitCase>, /*revision=*/1},
         {"peaks", "Counts the generations of a dye such as CFSE, without kinetics.", make_peaks, /*revision=*/1}},
        {{".prc", import_case}, {"", import_case}}};
}

}  // namespace vivace::proliferation
