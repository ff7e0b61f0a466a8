#include "vivace/models/cardiac/tasks/varp/keys.hpp"

#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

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
             "How many intervals advance on one read of the matrix. It changes no result. By default 4 on a GPU, else "
             "1.")
        .at_least(1)
        .at_most(Monodomain::most_together);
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

}  // namespace vivace::cardiac
