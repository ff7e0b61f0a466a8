#include "vivace/models/proliferation/experiment/keys.hpp"

namespace vivace::proliferation {
namespace {

const std::vector<std::string>& start_names() {
    static const std::vector<std::string> names{"growing", "birth", "uniform", "procell"};
    return names;
}

}  // namespace

const std::string& name_of(Start start) { return start_names()[static_cast<std::size_t>(start)]; }

void ExperimentKeys::SampleKeys::declare(Keys& keys) {
    keys.add("time", time, "Since the initial sample.").unit("h").at_least(0).required();
    keys.add("file", file, "What was measured then: an FCS file, a histogram or a table of cells. A fit needs it.");
    keys.add("initial", initial, "This sample's own initial file, in place of [initial].");
    keys.add("held_out", held_out, "Keep it out of a fit, and test the fit's prediction on it.");
    keys.add("scale", scale,
             "How much brighter the same label is in this tube than in the initial one, as beads tell. A fit may give "
             "{ min, max }, which is its default after a change of voltage.")
        .shorthand("value");
}

void ExperimentKeys::BinKeys::declare(Keys& keys) {
    keys.add("count", count, "Of bins, equal in the logarithm.").at_least(2).at_most(4096);
    keys.add("min", min,
             "The upper edge of the first bin, which takes all below it. By default the threshold, or "
             "max/10000.")
        .above(0);
    keys.add("max", max, "The upper edge of the last bin. By default just above the brightest cell.").above(0);
}

void ExperimentKeys::AutofluorescenceKeys::declare(Keys& keys) {
    keys.add("mean", mean, "Of a normal background.");
    keys.add("sd", sd, "Its standard deviation.").at_least(0);
    keys.add("file", file, "An unstained control, in place of those two.");
}

void ExperimentKeys::AutofluorescenceKeys::check(Problems& problems) const {
    if (file ? mean || sd : !mean || !sd) problems.add("", "needs either a mean and an sd, or a file.");
}

void ExperimentKeys::declare(Keys& keys) {
    keys.add("start", start_mode,
             "When founders first divide: as in a growing population, after a whole cycle, after a uniform part of "
             "one, or, as in ProCell, after both.")
        .choices(start_names());
    keys.add("threshold", threshold, "Cells dimmer than this are not seen.").at_least(0);
    keys.add("bins", bins, "In which histograms are compared.");
    keys.add("founders", founders, "Scale the initial sample to this many cells.").at_least(1);
    acquisition.declare(keys);
    keys.add("initial", initial, "The cells at time 0.");
    keys.add("sample", sample_keys, "The times of interest. Replicates share a time.").required();
    keys.add("autofluorescence", autofluorescence, "What a cell gives without any label.");
    keys.add("output", output, "What is written, and when.");
}

void ExperimentKeys::check(Problems& problems) const {
    if (sample_keys.empty()) problems.add("sample", "must list at least one time.");
}

}  // namespace vivace::proliferation
