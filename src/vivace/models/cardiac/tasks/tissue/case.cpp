#include "vivace/models/cardiac/tasks/tissue/case.hpp"

#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

namespace vivace::cardiac {

void TissueCase::declare(Keys& keys) {
    declare_start_from(keys);
    keys_.declare(keys);
}

void TissueCase::check(Problems& problems) {
    keys_.settle(accuracy, problems);
    if (start_from && keys_.prepacing)
        problems.add("prepacing", "has no effect with start_from, which sets every cell's state; keep one.");
}

Plan TissueCase::prepare(const Context& context, Problems& problems) {
    Plan plan;
    setup_.emplace(set_up_tissue(keys_, context, plan, problems)).start_from = start_from;
    keys_.medication.warn(context.log);
    if (keys_.stimuli.empty() && !start_from)
        context.log.warn("the case has no [[stimulus]], so the tissue will stay at rest.");
    return plan;
}

std::unique_ptr<Job> TissueCase::start(const Context& context) {
    auto simulation = std::make_unique<TissueSimulation>(keys_, setup_.value(), context);
    setup_.reset();
    return time_loop(std::move(simulation), keys_.time.end, keys_.output, context.ranks);
}

}  // namespace vivace::cardiac
