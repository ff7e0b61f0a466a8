#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

#include <algorithm>
#include <set>

namespace vivace::cardiac {

void Stimulus::declare(Keys& keys) {
    place.declare(keys);
    keys.add("amplitude", strength, "Positive excites. Overlapping stimuli add.")
        .unit("pA/pF")
        .unit("uA/mm^3")
        .required();
    declare_timing(keys);
}

void MapKeys::declare(Keys& keys) {
    Thresholds::declare(keys);
    keys.add("beats", beats,
             "How many beats keep maps of their own, beside the latest. By default one for each pulse, up to 8.")
        .at_least(0)
        .at_most(1000);
}

TissueOutput::TissueOutput()
    : TimedOutput("ms", {"voltage", "calcium", "activation", "repolarization", "duration", "activations"},
                  {"voltage"}) {}

void TissueOutput::declare(Keys& keys) {
    TimedOutput::declare(keys);
    keys.add("trace_every", trace_every, "Time between the rows of probes.csv.").unit("ms").above(0);
    keys.add("igb", igb,
             "Also write voltage.igb and activation.dat, at the nodes. By default only for an openCARP mesh.");
}

void TissueKeys::Time::declare(Keys& keys) {
    keys.add("end", end, "When the run ends.").unit("ms").above(0).required();
    TimeStep::declare(keys);
}

void TissueKeys::declare(Keys& keys) {
    SubstrateKeys::declare(keys);
    keys.add("time", time, "How long, and in what steps.").required();
    keys.add("stimulus", stimuli, "A current into some of the cells.");
    keys.add("probe", probes, "A point whose voltage and beats are recorded.");
    keys.add("maps", maps, "How activation and repolarization are detected.");
    keys.add("output", output, "What is written, and when.");
}

void TissueKeys::settle(Accuracy accuracy, Problems& problems) {
    SubstrateKeys::settle(accuracy, time.step, problems);
    output.settle(time.end, time.step);

    constexpr int most_beats = 8;
    std::set<std::int64_t> onsets;
    for (std::size_t i = 0; i < stimuli.size(); ++i) {
        Stimulus& stimulus = stimuli[i];
        stimulus.check_timing(fmt::format("stimulus[{}]", i), time.step, problems);
        stimulus.amplitude = membrane.current(stimulus.strength);
        for (int beat = 0; beat < std::min(stimulus.beats, most_beats); ++beat)
            onsets.insert(step_at(stimulus.start + beat * stimulus.period, time.step));
    }
    if (!maps.beats) maps.beats = std::min(static_cast<int>(onsets.size()), most_beats);

    std::set<std::string> names{"time"};
    for (std::size_t i = 0; i < probes.size(); ++i) {
        if (!names.insert(probes[i].name).second) problems.add(fmt::format("probe[{}].name", i), "is already taken.");
    }
}

}  // namespace vivace::cardiac
