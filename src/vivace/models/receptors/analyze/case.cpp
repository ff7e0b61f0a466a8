#include "vivace/models/receptors/analyze/case.hpp"

#include "vivace/models/receptors/analyze/analysis.hpp"
#include "vivace/models/receptors/output/units.hpp"

namespace vivace::receptors {

ResultUnits AnalyzeCase::units() const { return analysis_units(); }

/// Version 0.1 knew only the bounding box.
void AnalyzeCase::migrate_stored(Json& stored) const {
    if (stored.contains("points")) MeasuredKeys::migrate_stored(stored["points"]);
    if (!stored.contains("outline")) stored["outline"] = false;
}

Plan AnalyzeCase::prepare(const Context& context, Problems& problems) {
    inputs = prepare_inputs(parameters, context, problems);
    Plan plan;
    plan.sizes = {{"points", std::to_string(inputs->sample.points.size() + inputs->sample.centers.size())}};
    plan.files = {"spatial.csv"};
    return plan;
}

std::unique_ptr<Job> AnalyzeCase::start(const Context& context) {
    return task_loop(make_analysis(parameters, *inputs), context);
}

}  // namespace vivace::receptors
