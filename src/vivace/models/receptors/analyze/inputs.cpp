#include "vivace/models/receptors/analyze/inputs.hpp"

namespace vivace::receptors {
namespace {

Sample sample_in(const std::optional<Window>& found, const MeasuredPoints& measured, const Membrane& window,
                 const SpatialKeys& spatial) {
    Sample taken;
    taken.shape = found ? found : measured.shape;
    taken.area = 1e-6 * (taken.shape ? taken.shape->area() : window.area());
    for (const MeasuredPoints::Point& dot : measured.dots) {
        if (found && !found->contains(dot)) {
            ++taken.outside;
            continue;
        }
        if (spatial.is_counted(dot.channel)) taken.points.push_back(dot);
        if (spatial.is_center(dot.channel)) taken.centers.push_back(dot);
    }
    return taken;
}

}  // namespace

AnalyzeInputs prepare_inputs(AnalyzeParameters& parameters, const Context& context, Problems& problems) {
    const PointTable table(parameters.table, true, context);
    const MeasuredPoints& measured = table.points();
    const Membrane window{.size = *measured.window, .boundary = parameters.boundary};
    if (window.area() == 0) problems.add("points.file", "has its points on one line. Give points.window.");
    if (window.periodic() && measured.shape) problems.add("boundary", "can be periodic only for a rectangle.");
    problems.raise();
    Outline found;
    if (parameters.outline && !measured.shape && !parameters.table.part.window && !window.periodic()) {
        found = *table.outline(context);
    } else if (!window.periodic()) {
        table.warn_if_unfilled(context, "they seem more clustered than they are.");
    }
    SpatialKeys& spatial = parameters.spatial;
    spatial.fill_defaults(measured.channels, window, 500, problems);
    problems.raise();

    AnalyzeInputs inputs{
        .table = table, .window = window, .sample = sample_in(found.window, measured, window, spatial), .other = {}};
    if (found.is_doubtful) inputs.other = sample_in(found.other, measured, window, spatial);
    const Sample& sample = inputs.sample;
    if (spatial.around.empty() ? sample.points.size() < 2 : sample.points.empty() || sample.centers.empty())
        problems.add("points.file", "has no pair of the chosen points in the window, after any merging.");
    return inputs;
}

}  // namespace vivace::receptors
