#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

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
    numerics.settle(*model, accuracy, time.step, 0, problems);
    medication.check(*model, problems);
}

void PacedCellKeys::Pacing::declare(Keys& keys) {
    keys.add("amplitude", amplitude, "Positive excites.").unit("pA/pF");
    declare_timing(keys);
}

void PacedCellKeys::declare(Keys& keys) {
    declare_cell(keys);
    keys.add("pacing", pacing, "The run lasts beats x period.");
    declare_solver(keys);
    keys.add("output", output, "What is written, and when.");
}

void PacedCellKeys::settle(Accuracy accuracy, Problems& problems) {
    SingleCellKeys::settle(accuracy, problems);
    pacing.check_timing("pacing", time.step, problems);
    if (pacing.start >= pacing.period)
        problems.add("pacing.start", "must be within the first period, {} ms.", pacing.period);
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
    protocol.check_timing("protocol", time.step, problems);
}

}  // namespace vivace::cardiac
