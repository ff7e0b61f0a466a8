#include "vivace/models/cardiac/tasks/tissue/case.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/setup/changeable.hpp"
#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

namespace vivace::cardiac {

void TissueCase::declare(Keys& keys) {
    declare_start_from(keys);
    declare_changeable(keys, slot_of(keys_),
                       {"stimulus", "drug", "drug_time", "region.cell.scale", "region.cell.parameters",
                        "region.diffusivity", "region.conductivity", "region.velocity", "region.coupling"});
    declare_changes(keys, keys_.output);
}

void TissueCase::check(Problems& problems) {
    keys_.settle(accuracy, problems);
    if (start_from && keys_.prepacing)
        problems.add("prepacing", "has no effect with start_from, which sets every cell's state; keep one.");
}

void TissueCase::follow(const Case& original) {
    keys_.follow(dynamic_cast<const TissueCase&>(original).keys_);
    follows_ = true;
}

/// Whether keys that begin so may have other values at another time of the run.
bool TissueCase::may_be_changed(std::string_view key) const {
    const auto sets_it = [&](const std::string& setting) { return trimmed(setting).starts_with(key); };
    return follows_ || std::ranges::any_of(changes, [&](const Change& change) {
               return std::ranges::any_of(change.settings, sets_it);
           });
}

Plan TissueCase::prepare(const Context& context, Problems& problems) {
    Plan plan;
    setup_.emplace(set_up_tissue(keys_, context, plan, problems)).start_from = start_from;
    if (!may_be_changed("drug")) keys_.medication.warn(context.log);
    if (keys_.stimuli.empty() && !start_from && !may_be_changed("stimulus"))
        context.log.warn("the case has no [[stimulus]], so the tissue will stay at rest until a change adds one.");
    return plan;
}

std::unique_ptr<Job> TissueCase::start(const Context& context) {
    auto simulation = std::make_unique<TissueSimulation>(keys_, setup_.value(), context);
    setup_.reset();
    return time_loop(std::move(simulation), keys_.time.end, keys_.output, context);
}

}  // namespace vivace::cardiac
