#include "vivace/models/proliferation/peaks/parameters.hpp"

namespace vivace::proliferation {

void PeaksParameters::Window::declare(Keys& keys) {
    keys.add("bins", bins, "Equal in the logarithm.").at_least(16).at_most(4096);
    keys.add("min", min, "By default below the last generation's peak.").above(0);
    keys.add("max", max, "By default three times the control's peak, or more for a wide peak.").above(0);
}

void PeaksParameters::Stimulated::declare(Keys& keys) {
    keys.add("time", time, "For the report.").unit("h").at_least(0);
    keys.add("file", file, "An FCS file, a histogram or a table of cells.").required();
}

void PeaksParameters::declare(Keys& keys) {
    acquisition.declare(keys);
    keys.add("background", background,
             "The fluorescence of unstained cells. By default it is estimated in each sample.")
        .at_least(0);
    keys.add("generations", generations, "The most divisions to look for.").at_least(1).at_most(20);
    keys.add("starts", starts, "Local searches, of which the best is kept.").at_least(1).at_most(1e4);
    keys.add("undivided", undivided, "The undivided peak's level above the background. By default near the control's.")
        .shorthand("value");
    keys.add("ratio", ratio, "Of one generation's label to the one before it. By default near 0.5.").shorthand("value");
    keys.add("width", width, "A peak's standard deviation in decades. By default near the control's.")
        .shorthand("value");
    keys.add("window", window, "Events outside it are left out.");
    keys.add("initial", initial, "The labeled, unstimulated control.");
    keys.add("sample", samples, "The stimulated cells. Each sample is fitted on its own.").required();
    keys.add("output", output, "What is written, and when.");
}

void PeaksParameters::check(Problems& problems) const {
    if (samples.empty()) problems.add("sample", "must list at least one file.");
    if (ratio && ratio->range().high >= 1) problems.add("ratio", "must be below 1.");
}

}  // namespace vivace::proliferation
