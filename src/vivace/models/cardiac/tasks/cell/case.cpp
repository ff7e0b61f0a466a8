#include "vivace/models/cardiac/tasks/cell/case.hpp"

#include "vivace/models/cardiac/setup/changeable.hpp"
#include "vivace/models/cardiac/setup/trial_beats.hpp"
#include "vivace/models/cardiac/tasks/cell/cell_batch.hpp"
#include "vivace/models/cardiac/tasks/cell/paced_cell.hpp"
#include "vivace/models/cardiac/tasks/cell/restitution.hpp"

namespace vivace::cardiac {
namespace {

/// Throws InputError unless the cell can run on the device, at the time step.
void require_cell(const SingleCellKeys& keys, const Context& context, Problems& problems) {
    const CellKind cell = keys.treated_cell();
    keys.medication.warn_of_channels(*cell.model, context.log);
    if (keys.is_adaptive()) return;
    cell.model->kernels(context.device);
    TrialBeats({cell}, keys.numerics, context).check_time_step(keys.time.step.value(), problems);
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
    Plan plan;
    const std::optional<double> step = keys_.time.step;
    if (step) plan.sizes = {{"steps", std::to_string(step_at(keys_.end(), *step))}};
    const double beat_steps = step ? 2 * keys_.pacing.period / *step : keys_.pacing.beats + keys_.pacing.period;
    plan.memory.host = 100 * (beat_steps + keys_.end() / keys_.output.every.value());
    const auto columns = static_cast<double>(3 + keys_.output.currents.size());
    plan.disk = 40 * columns * keys_.end() / keys_.output.every.value();  // as text, and in two checkpoints
    return plan;
}

std::unique_ptr<Job> CellCase::start(const Context& context) {
    return time_loop((keys_.is_adaptive() ? adaptive_cell : fixed_step_cell)(keys_, context), keys_.end(), keys_.output,
                     context);
}

std::optional<Batchable::Sizes> CellCase::batch_sizes() const {
    if (!keys_.is_adaptive() || start_from || !changes.empty()) return {};
    return CellBatch::sizes_for(keys_);
}

std::unique_ptr<RunBatch> CellCase::make_batch() const { return std::make_unique<CellBatch>(); }

bool CellCase::can_set_in_place(std::string_view key, double value) const {
    const IonicModel& model = keys_.cell.equations();
    const std::string_view name = key.substr(key.rfind('.') + 1);
    if (key.starts_with("cell.scale.")) return model.find_parameter(name).has_value();
    if (key.starts_with("cell.parameters.")) return parameter_fault(model, name, value).empty();
    if (key.starts_with("cell.initial.")) return model.find_state(name) == 0 ? std::abs(value) <= 200 : value > 0;
    if (key.starts_with("drug["))
        return name == "concentration" || name == "multiple" || name == "ic50" || name == "hill";
    return key == "drug_time" || key == "pacing.amplitude";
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
