#include "vivace/models/cardiac/tasks/varp/keys.hpp"

#include <set>

#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/monodomain/branch.hpp"

namespace vivace::cardiac {

void Protocol::Pulse::declare(Keys& keys) {
    keys.add("amplitude", amplitude, "Positive excites.").unit("pA/pF").unit("uA/mm^3");
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
    keys.add("radius", radius,
             "Of a site that is a point. By default 2 mm; with `fem`, 2.5 times the mean edge if that is more.")
        .unit("mm")
        .above(0);
}

void Protocol::Train::declare(Keys& keys) {
    keys.add("beats", beats, "How many.").at_least(1);
    keys.add("period", period, "From one to the next.").unit("ms").above(0);
}

void Protocol::Premature::declare(Keys& keys) {
    keys.add("beats", beats, "1 tries S2 alone, 2 also S3, and 3 also S4.").at_least(1).at_most(10);
    keys.add("longest", longest, "The first interval after the beat before.")
        .unit("ms")
        .at_least(least_interval)
        .at_most(1e4);
    keys.add("shortest", shortest,
             "The last. By default half of the shortest action potential, so that the scan goes on until capture "
             "fails; 250 ms if it is exhaustive.")
        .unit("ms")
        .at_least(least_interval);
    keys.add("step", step, "By which the interval shortens.").unit("ms").at_least(0.1);
}

void Protocol::Premature::check(Problems& problems) const {
    if (shortest > longest) problems.add("shortest", "must not be above the longest, {} ms.", longest);
}

void Protocol::Reentry::declare(Keys& keys) {
    keys.add("voltage", voltage, "Some tissue must be above this at the end of the watch.").unit("mV");
    keys.add("activations", activations, "And some must have been activated this often since the last pulse.")
        .at_least(3);
}

void Protocol::declare(Keys& keys) {
    keys.add("stimulus", stimulus, "Every pulse.");
    keys.add("train", train, "The S1 beats.");
    keys.add("premature", premature, "The early beats that follow.");
    keys.add("watch", watch, "How long tissue that has not come to rest is followed after the last pulse.")
        .unit("ms")
        .above(0);
    keys.add("capture_distance", capture_distance,
             "A pulse has captured if it activates tissue this far from its site.")
        .unit("mm")
        .above(0);
    keys.add("reentry", reentry, "What counts as induced.");
    keys.add("exhaustive", exhaustive, "Try every interval, also after re-entry or a lost capture.");
    keys.add("together", together,
             "How many intervals advance on one read of the matrix. It changes no result. By default 1; on a GPU 4, if "
             "the scan is exhaustive or at reference accuracy.")
        .at_least(1)
        .at_most(Branch::most_together);
}

void Protocol::check(Problems& problems) const {
    if (stimulus.duration >= std::min({train.period, premature.shortest.value_or(premature.longest), watch}))
        problems.add("stimulus.duration", "must be shorter than the period, every interval and the watch.");
}

void SiteKeys::declare(Keys& keys) {
    keys.add("name", name, "Its name in the results. A standard site has its own.");
    keys.add("at", at, "A point in the tissue. Give one of at, nodes and standard.").unit("mm");
    keys.add("nodes", nodes, "An openCARP .vtx file; for finite volumes, the tetrahedra with all four nodes in it.");
    keys.add("standard", standard, "One of the 19 standard sites.").choices(standard_site_names(true));
    keys.add("radius", radius, "Around the point or the standard site. By default the protocol's.").unit("mm").above(0);
}

void SiteKeys::check(Problems& problems) {
    if (int{at.has_value()} + int{nodes.has_value()} + int{standard.has_value()} != 1)
        return problems.add("", "needs exactly one of at, nodes and standard.");
    if (nodes && radius) problems.add("radius", "is for a point; a file of nodes is used as it is.");
    if (!name) name = standard;
    if (!name) problems.add("name", "is missing.");
}

void AblationKeys::declare(Keys& keys) {
    keys.add("radius", radius, "A lesion takes the tissue within this distance of a circuit's narrowest cut.")
        .unit("mm")
        .above(0);
    keys.add("rounds", rounds, "How often at most lesions are made, and the whole study is repeated.")
        .at_least(1)
        .at_most(100);
    keys.add("block", block, "Neighbors that are activated this far apart have a line of block between them.")
        .unit("ms")
        .above(0);
}

void VarpKeys::declare(Keys& keys) {
    SubstrateKeys::declare(keys);
    keys.add("time", time, "In what steps.");
    keys.add("protocol", protocol, "What is done at each site.");
    keys.add("site", sites, "A place to pace. Without any, all standard ones: 19 in two ventricles, 17 in one.");
    keys.add("ablation", ablation, "Ablate each circuit where it is narrowest, and pace again until none is induced.");
    keys.add("thresholds", thresholds, "How activation and repolarization are detected.");
    keys.add("output", output, "What is written, and when.");
}

void VarpKeys::settle(Accuracy accuracy, Problems& problems) {
    SubstrateKeys::settle(accuracy, time.step, problems);
    pulses(0, 1).check_timing("protocol.stimulus", time.step, problems);
    std::set<std::optional<std::string>> names;
    for (std::size_t i = 0; i < sites.size(); ++i) {
        if (sites[i].name && !names.insert(sites[i].name).second)
            problems.add(fmt::format("site[{}]", i), "has the name of an earlier one.");
    }
}

/// A group wastes the intervals past the last that is needed. That pays only where every step reads the whole matrix,
/// and not on a CPU, whose time goes to the gathers.
int VarpKeys::together(Device device) const {
    const bool pays = device.is_gpu() && (protocol.exhaustive || numerics.coasting_tolerance == 0);
    return protocol.together.value_or(pays ? Branch::most_together : 1);
}

Pulses VarpKeys::pulses(double start, int beats) const {
    return {.amplitude = membrane.current(protocol.stimulus.amplitude),
            .duration = protocol.stimulus.duration,
            .start = start,
            .period = protocol.train.period,
            .beats = beats};
}

}  // namespace vivace::cardiac
