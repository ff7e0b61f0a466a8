#include "vivace/models/cardiac/tissue_keys.hpp"

#include <algorithm>
#include <set>

namespace vivace::cardiac {

void Anisotropic::declare_in(Keys& keys, const char* unit) {
    keys.add("along", along, "Along the fibers.").unit(unit).above(0).required();
    keys.add("across", across, "Across them, in the sheet. By default as along.").unit(unit).above(0);
    keys.add("normal", normal, "Normal to the sheet; needs sheets in the mesh. By default as across.")
        .unit(unit)
        .above(0);
}

void Anisotropic::check(Problems& /*problems*/) {
    across = across.value_or(along);
    normal = normal.value_or(*across);
}

void Region::declare(Keys& keys) {
    keys.add("tag", tags, "The tag or tags of its elements. Without one, all that no other region has.").or_single();
    keys.add("conducts", conducts, "False for scar: its elements are left out, and no current crosses its surface.");
    keys.add("cell", cell, "Its cells.").shorthand("type");
    keys.add("diffusivity", diffusivity, "One number, or a table. Give this or the conductivity.").shorthand("along");
    keys.add("conductivity", conductivity,
             "The monodomain's. By default that of Niederer et al. 2011: 0.133 along, 0.0176 across.")
        .shorthand("along");
}

void Region::check(Problems& problems) {
    if (diffusivity && conductivity) problems.add("", "gives both a diffusivity and a conductivity; keep one.");
    if (diffusivity || conductivity || !conducts) return;
    const auto in_series = [](double inside, double outside) { return inside * outside / (inside + outside); };
    conductivity = {{in_series(0.17, 0.62), in_series(0.019, 0.24), in_series(0.019, 0.24)}};
}

void Stimulus::Box::declare(Keys& keys) {
    keys.add("min", min, "Its lowest corner.").unit("mm").required();
    keys.add("max", max, "Its highest.").unit("mm").required();
}

void Stimulus::Ball::declare(Keys& keys) {
    keys.add("center", center, "Its center.").unit("mm").required();
    keys.add("radius", radius, "Its radius.").unit("mm").above(0).required();
}

void Stimulus::declare(Keys& keys) {
    keys.add("box", box, "The unknowns in a box, bounds included. Give one of box, ball, nodes, tag and surface.");
    keys.add("ball", ball, "Those in a ball.");
    keys.add("nodes", nodes,
             "The nodes in an openCARP .vtx file; for finite volumes, the tetrahedra with all four nodes in it.");
    keys.add("tag", tag, "The elements with this tag.");
    keys.add("surface", surface,
             "The nodes of the labeled surface with this tag; for finite volumes, the tetrahedra with three.");
    keys.add("amplitude", strength, "Positive excites. Overlapping stimuli add.")
        .unit("pA/pF")
        .unit("uA/mm^3")
        .required();
    declare_timing(keys);
}

void Stimulus::check(Problems& problems) const {
    if (std::ranges::count(
            std::array{box.has_value(), ball.has_value(), nodes.has_value(), tag.has_value(), surface.has_value()},
            true) != 1) {
        problems.add("", "needs exactly one of box, ball, nodes, tag and surface.");
    }
}

void Probe::declare(Keys& keys) {
    keys.add("name", name, "Its name in the results.").required();
    keys.add("at", at, "It reads the nearest unknown; ties are averaged.").unit("mm").required();
}

void Membrane::declare(Keys& keys) {
    keys.add("surface_to_volume", surface_to_volume, "Membrane area in a volume of tissue.").unit("1/mm").above(0);
    keys.add("capacitance", capacitance, "Of an area of membrane.").unit("uF/mm^2").above(0);
}

void Prepacing::declare(Keys& keys) {
    keys.add("beats", beats, "How many.").at_least(1).required();
    keys.add("period", period, "From one to the next, and from the last to time 0.").unit("ms").above(0);
    keys.add("amplitude", amplitude, "Of each pulse.").unit("pA/pF");
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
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
    declare_time_step(keys, step);
}

void TissueKeys::declare(Keys& keys) {
    keys.add("mesh", mesh, "The tissue's shape.").required();
    keys.add("time", time, "How long, and in what steps.").required();
    keys.add("region", regions, "The cells and the coupling of a part of the mesh. Every tag needs a region.");
    keys.add("stimulus", stimuli, "A current into some of the cells.");
    keys.add("probe", probes, "A point whose voltage and beats are recorded.");
    keys.add("membrane", membrane, "What converts conductivities, and currents per volume.");
    keys.add("prepacing", prepacing, "Pace one cell of each region first, and start the region in its state.");
    keys.add("maps", maps, "How activation and repolarization are detected.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("output", output, "What is written, and when.");
}

void TissueKeys::settle(Accuracy accuracy, Problems& problems) {
    numerics.settle(accuracy, time.step, problems);
    output.settle(time.end, time.step);
    if (prepacing) prepacing->check_timing("prepacing", time.step, problems);
    if (regions.empty()) regions.emplace_back().check(problems);

    constexpr int most_beats = 8;
    std::set<std::int64_t> onsets;
    for (std::size_t i = 0; i < stimuli.size(); ++i) {
        Stimulus& stimulus = stimuli[i];
        stimulus.check_timing(fmt::format("stimulus[{}]", i), time.step, problems);
        stimulus.amplitude =
            stimulus.strength.value / (stimulus.strength.unit == "pA/pF" ? 1 : membrane.capacitance_per_volume());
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
