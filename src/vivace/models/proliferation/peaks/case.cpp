#include "vivace/models/proliferation/peaks/case.hpp"

#include "vivace/models/proliferation/peaks/search.hpp"

namespace vivace::proliferation {

Plan PeaksCase::prepare(const Context& context, Problems& problems) {
    inputs = read_plate(parameters, context, problems);
    const ControlPeak& control = inputs->control;
    Plan plan;
    plan.sizes = {{"control's peak", fmt::format("{:.5g}, {:.3f} decades wide", control.level, control.width)}};
    plan.memory.host = 1e7;
    plan.files = {"generations.csv", "histograms.csv", "indices.csv"};
    return plan;
}

std::unique_ptr<Job> PeaksCase::start(const Context& context) {
    return task_loop(make_peak_search(parameters, *inputs, seed, context), context);
}

}  // namespace vivace::proliferation
