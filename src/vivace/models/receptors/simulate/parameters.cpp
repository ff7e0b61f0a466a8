#include "vivace/models/receptors/simulate/parameters.hpp"

#include <algorithm>

namespace vivace::receptors {

void SimulateParameters::TimeKeys::declare(Keys& keys) {
    keys.add("end", end, "When the run ends.").unit("us").above(0).required();
    keys.add("step", step, "By default from the stiffest bond.").unit("us").above(0);
}

void SimulateParameters::NumericsKeys::declare(Keys& keys) {
    keys.add("integrator", integrator, "The paper used Euler-Maruyama, which needs a far shorter step.")
        .choices({"leimkuhler-matthews", "euler-maruyama"});
    keys.add("scheme", scheme, "Whether lone particles leap. By default they do, except at reference accuracy.")
        .choices({"multirate", "plain"});
    keys.add("precision", precision,
             "Single has 32-bit coordinates and noise from a few random bits; double has 64 bits and Gaussians. By "
             "default double at reference accuracy, or where 32 bits are too coarse.")
        .choices({"single", "double"});
    keys.add("safety", safety, "Standard deviations between the cut-off and a pair that is left out: 5, or 8 if plain.")
        .at_least(1)
        .at_most(100);
    keys.add("span", span, "Steps between two lists of the lowest level.").at_least(1).at_most(65536);
    keys.add("levels", levels, "Of nested lists; each lasts four times as long as the one below.")
        .at_least(1)
        .at_most(most_levels);
}

void SimulateParameters::MicroscopeKeys::declare(Keys& keys) {
    keys.add("labeled", labeled, "The share of particles that it finds.").above(0).at_most(1);
    keys.add("precision", precision, "The standard deviation of its error on each axis.").unit("nm").at_least(0);
}

void SimulateParameters::OutputKeys::declare(Keys& keys) {
    keys.add("average_from", average_from, "results.mean takes the rows from this time on. By default the second half.")
        .unit("us")
        .at_least(0);
    keys.add("trajectory", trajectory, "The formats of the first replica's trajectory; [] writes none.")
        .choices({"gsd", "xyz"})
        .or_single();
    keys.add("frames_every", frames_every, "Its frames are rows at least this far apart. By default about 50.")
        .unit("us")
        .above(0);
    TimedOutput::declare(keys);
}

void SimulateParameters::declare(Keys& keys) {
    keys.add("replicas", replicas, "Independent runs, which give the error bars.").at_least(1);
    keys.add("cluster_sizes", cluster_sizes,
             "Sizes up to this are counted one by one, and larger ones together. By default 16.")
        .at_least(1)
        .at_most(10000);
    system_keys.declare(keys);
    keys.add("start", start_keys, "Particles from a table. Counts and densities then add others at random.");
    keys.add("time", time, "How long, and in what steps.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("spatial", spatial, "Ripley's K and the pair correlation, at the end.");
    keys.add("microscope", microscope, "For those as a localization microscope would see them.");
    keys.add("output", output, "What is written, and when.");
}

void SimulateParameters::check(Problems& problems) const {
    system_keys.check(problems);
    if (output.average_from > time.end) problems.add("output.average_from", "is after time.end.");
    if (system_keys.membrane.size && std::ranges::max(*system_keys.membrane.size) > 1e9)
        problems.add("membrane.size", "is more than a meter. A bare number is in nm.");
}

}  // namespace vivace::receptors
