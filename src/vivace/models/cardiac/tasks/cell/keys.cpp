#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

void SingleCellNumerics::declare(Keys& keys) {
    keys.add("tolerance", tolerance,
             "Of the adaptive step. By default the model's own, which is 0.01 mV for most, or a tenth of that for "
             "reference.")
        .unit("mV")
        .at_least(1e-6)
        .at_most(1);
    for (const Key& shared : Keys(std::get<Slot::Table>(slot_of<CellNumerics>(*this).place))) {
        Key& key = keys.add_slot(shared.name, shared.slot, shared.doc) = shared;
        if (key.name == "method") key.slot = slot_of(fixed_method);
        if (key.name == "method" || key.name == "lazy_steps") key.doc += " If it is given, the step is fixed.";
        if (key.name == "precision") key.doc = "Double by default. Single is quicker for a population.";
    }
}

void SingleCellKeys::Time::declare(Keys& keys) {
    keys.add("step", step,
             "A fixed step, as in tissue, in place of the adaptive one. It is 0.02 ms if another key asks for one.")
        .unit("ms")
        .at_least(1e-6)
        .at_most(1);
}

void SingleCellKeys::declare_cell(Keys& keys) {
    keys.add("time", time, "In what steps.");
    keys.add("cell", cell, "The cell.").shorthand("type");
    medication.declare(keys);
}

void SingleCellKeys::declare_solver(Keys& keys) {
    keys.add("thresholds", thresholds, "Where an action potential begins and ends.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
}

void SingleCellKeys::settle(Accuracy accuracy, Problems& problems) {
    const std::shared_ptr<const IonicModel> model = cell.kind().model;
    medication.check(*model, problems);
    if (!numerics.precision) numerics.precision = Precision::full;
    const bool asks_for_fixed = time.step || numerics.fixed_method || numerics.lazy_steps;
    if (!asks_for_fixed && numerics.tolerance && !model->description().is_adaptive)
        return problems.add("numerics.tolerance", "is for the adaptive step, which {} cannot take.",
                            model->description().title);
    if (!asks_for_fixed && (numerics.tolerance || takes_adaptive_step(*model))) {
        if (!numerics.tolerance) numerics.tolerance = default_tolerance(*model, accuracy);
        return;
    }
    if (!time.step) time.step = default_time_step;
    numerics.fixed_method = numerics.method = numerics.fixed_method.value_or(numerics.method);
    numerics.settle(*model, accuracy, *time.step, 0, problems);
}

void PacedCellKeys::Pacing::declare(Keys& keys) {
    keys.add("amplitude", amplitude, "Positive excites.").unit("pA/pF");
    declare_timing(keys);
}

void PacedCellKeys::Output::declare(Keys& keys) {
    keys.add("currents", currents, "The model's currents that series.csv has too, such as [\"IKr\", \"ICaL\"].")
        .or_single();
    TimedOutput::declare(keys);
}

void PacedCellKeys::declare(Keys& keys) {
    declare_cell(keys);
    keys.add("pacing", pacing, "The run lasts beats x period.");
    declare_solver(keys);
    keys.add("output", output, "What is written, and when.");
}

void PacedCellKeys::settle(Accuracy accuracy, Problems& problems) {
    SingleCellKeys::settle(accuracy, problems);
    pacing.check_timing("pacing", shortest_step(), problems);
    if (pacing.start >= pacing.period)
        problems.add("pacing.start", "must be within the first period, {} ms.", pacing.period);
    const std::shared_ptr<const IonicModel> model = cell.kind().model;
    for (std::size_t i = 0; i < output.currents.size(); ++i) {
        const std::optional<std::size_t> found = model->find_current(output.currents[i]);
        if (found) {
            output.currents[i] = model->description().currents[*found];
        } else {
            problems.add(fmt::format("output.currents[{}]", i), "{}", model->no_such_current(output.currents[i]));
        }
    }
    output.settle(end() / 400, 1);  // a row every ms, up to 24,000 of them
}

void RestitutionKeys::Protocol::declare(Keys& keys) {
    keys.add("kind", kind, "One early beat after a train at the period; or a whole train at each interval.")
        .choices({"s1s2", "dynamic"});
    keys.add("beats", beats, "In the train, before the last pulse.").at_least(1);
    keys.add("period", period, "Of the train, for s1s2.").unit("ms").above(0);
    keys.add("longest", longest, "Of the intervals.").unit("ms").above(0).at_most(1e5);
    keys.add("shortest", shortest, "Of the intervals.").unit("ms").above(0);
    keys.add("step", step, "Between the intervals.").unit("ms").at_least(0.1);
    keys.add("amplitude", amplitude, "Of each pulse.").unit("pA/pF");
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
}

void RestitutionKeys::Protocol::check(Problems& problems) const {
    if (shortest > longest) problems.add("shortest", "must not be above the longest, {} ms.", longest);
    if (shortest <= duration) problems.add("shortest", "must be longer than a pulse, {} ms.", duration);
}

void RestitutionKeys::declare(Keys& keys) {
    declare_cell(keys);
    keys.add("protocol", protocol, "The pulses. Each interval starts from the cell's initial state.");
    declare_solver(keys);
    keys.add("output", output, "What is written, and when.");
}

void RestitutionKeys::settle(Accuracy accuracy, Problems& problems) {
    SingleCellKeys::settle(accuracy, problems);
    protocol.check_timing("protocol", shortest_step(), problems);
}

}  // namespace vivace::cardiac
