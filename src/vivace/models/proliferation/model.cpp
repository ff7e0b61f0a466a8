#include "vivace/models/proliferation/model.hpp"

#include "vivace/models/proliferation/fit_case.hpp"
#include "vivace/models/proliferation/import.hpp"
#include "vivace/models/proliferation/tasks.hpp"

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
        {{"proliferation-fit", "Three populations fitted by 50 particles in 100 iterations, on one core.",
          benchmark_fit},
         {"proliferation-gpu", "5,000 simulations of a million divisions (100 on a CPU).", benchmark_simulation}},
        {{".prc", import_case}, {"", import_case}}};
}

}  // namespace vivace::proliferation
