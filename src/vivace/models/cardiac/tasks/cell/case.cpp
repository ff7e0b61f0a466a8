#include "vivace/models/cardiac/tasks/cell/case.hpp"

#include "vivace/models/cardiac/setup/changeable.hpp"
#include "vivace/models/cardiac/setup/trial_beats.hpp"
#include "vivace/models/cardiac/tasks/cell/paced_cell.hpp"
#include "vivace/models/cardiac/tasks/cell/restitution.hpp"

namespace vivace::cardiac {
namespace {

/// Throws InputError unless the cell can run on the device, at the time step.
void require_cell(const SingleCellKeys& keys, const Context& context, Problems& problems) {
    const CellKind cell = keys.treated_cell();
    cell.model->kernels(context.device);
    TrialBeats({cell}, keys.numerics, context).check_time_step(keys.time.step, problems);
    problems.raise();
}

}  // namespace

void CellCase::declare(Keys& keys) {
    declare_start_from(keys);
    declare_changeable(keys, slot_of(keys_),
                       {"cell.scale", "cell.parameters", "drug", "drug_time", "pacing.amplitude", "pacing.duration"});
    declare_changes(keys, keys_.output);
}

Plan CellCase::prepare(const Context& context, Problems& problems) {
    require_cell(keys_, context, problems);
    const double beat_steps = 2 * keys_.pacing.period / keys_.time.step;
    Plan plan;
    plan.sizes = {{"steps", std::to_string(step_at(keys_.end(), keys_.time.step))}};
    plan.memory.host = 100 * (beat_steps + keys_.end() / keys_.output.every.value());
    return plan;
}

std::unique_ptr<Job> CellCase::start(const Context& context) {
    return time_loop(paced_cell(keys_, context), keys_.end(), keys_.output, context);
}

Plan RestitutionCase::prepare(const Context& context, Problems& problems) {
    require_cell(keys_, context, problems);
    Plan plan;
    plan.memory.host = restitution_bytes(keys_);
    plan.files = {"restitution.csv"};
    return plan;
}

std::unique_ptr<Job> RestitutionCase::start(const Context& context) { return task_loop(restitution(keys_), context); }

}  // namespace vivace::cardiac
