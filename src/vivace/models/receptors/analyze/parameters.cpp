#include "vivace/models/receptors/analyze/parameters.hpp"

namespace vivace::receptors {

void AnalyzeParameters::declare(Keys& keys) {
    keys.add("points", table, "The measurement.").required();
    keys.add("boundary", boundary, "Whether the window wraps round, as a simulation's may.")
        .choices({"periodic", "edges"});
    keys.add("outline", outline,
             "Where no part of the table is chosen: whether the window is the outline that the points fill, or "
             "their bounding box.");
    keys.add("spatial", spatial, "What is counted, and how far.");
    keys.add("output", output, "What is written, and when.");
}

}  // namespace vivace::receptors
