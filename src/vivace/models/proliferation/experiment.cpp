#include "vivace/models/proliferation/experiment.hpp"

namespace vivace::proliferation {
namespace {

const std::vector<std::string>& start_names() {
    static const std::vector<std::string> names{"growing", "birth", "uniform", "procell"};
    return names;
}

/// An exported histogram lists its empty channels too, so its ends are those of the instrument's axis.
bool axes_differ(const Histogram& a, const Histogram& b) {
    const auto is_export = [](const Histogram& h) { return h.rows().size() >= 64 && h.rows().back().count == 0; };
    return is_export(a) && is_export(b) && std::abs(a.rows().back().level / b.rows().back().level - 1) > 0.05;
}

Histogram scaled_to(const Histogram& histogram, double cells) {
    std::vector<Histogram::Row> rows = histogram.rows();
    for (auto& row : rows) row.count *= cells / histogram.cells();
    return Histogram(std::move(rows));
}

}  // namespace

const std::string& name_of(Start start) { return start_names()[static_cast<std::size_t>(start)]; }

void ExperimentCase::SampleKeys::declare(Keys& keys) {
    keys.add("time", time, "Since the initial sample.").unit("h").at_least(0).required();
    keys.add("file", file, "What was measured then: an FCS file or a histogram. A fit needs it.");
    keys.add("initial", initial, "This sample's own initial file, in place of [initial].");
    keys.add("held_out", held_out, "Keep it out of a fit, and test the fit's prediction on it.");
}

void ExperimentCase::BinKeys::declare(Keys& keys) {
    keys.add("count", count, "Of bins, equal in the logarithm.").at_least(2).at_most(4096);
    keys.add("min", min,
             "The upper edge of the first bin, which takes all below it. By default the threshold, or "
             "max/10000.")
        .above(0);
    keys.add("max", max, "The upper edge of the last bin. By default just above the brightest cell.").above(0);
}

void ExperimentCase::AutofluorescenceKeys::declare(Keys& keys) {
    keys.add("mean", mean, "Of a normal background.");
    keys.add("sd", sd, "Its standard deviation.").at_least(0);
    keys.add("file", file, "An unstained control, in place of those two.");
}

void ExperimentCase::AutofluorescenceKeys::check(Problems& problems) const {
    if (file ? mean || sd : !mean || !sd) problems.add("", "needs either a mean and an sd, or a file.");
}

void ExperimentCase::declare(Keys& keys) {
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

void ExperimentCase::check(Problems& problems) {
    if (sample_keys.empty()) problems.add("sample", "must list at least one time.");
}

std::shared_ptr<const Cytometer> ExperimentCase::make_cytometer(const std::vector<Histogram>& all, Log& log,
                                                                Problems& problems) {
    double brightest = 0;
    for (const Histogram& histogram : all) {
        if (histogram.cells() > 0) brightest = std::max(brightest, histogram.quantile(1));
    }
    if (brightest <= threshold)
        problems.add("threshold", "= {} leaves no cell; the brightest is {:.6g}.", threshold, brightest);
    problems.raise();
    if (!bins.max) bins.max = std::ceil(1.05 * brightest);
    if (!bins.min) bins.min = threshold > 0 ? threshold : *bins.max / 1e4;
    if (*bins.max <= std::max(*bins.min, threshold))
        problems.add("bins.max", "must be above bins.min and the threshold.");
    problems.raise();

    std::optional<Autofluorescence> background;
    if (const auto& keys = autofluorescence) {
        background = keys->file ? Autofluorescence{acquisition.read(*keys->file, log)}
                                : Autofluorescence{Histogram({{*keys->mean, 1}}), *keys->sd};
    }
    return std::make_shared<Cytometer>(Bins(bins.count, *bins.min, *bins.max), threshold, std::move(background));
}

Plan ExperimentCase::load(const Context& context, Problems& problems, bool smooth) {
    initials.clear();
    samples.clear();
    for (const auto& file : initial.files) initials.push_back(acquisition.read(file, context.log));
    const Histogram common = pooled(initials);
    std::vector<Histogram> read;  // each sample's start and end
    for (const SampleKeys& keys : sample_keys) {
        read.push_back(keys.initial ? acquisition.read(*keys.initial, context.log) : common);
        read.push_back(keys.file ? acquisition.read(*keys.file, context.log) : Histogram());
    }
    const auto cytometer = make_cytometer(read, context.log, problems);

    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        const SampleKeys& keys = sample_keys[i];
        const Histogram& start = read[2 * i];
        const Histogram& end = read[2 * i + 1];
        std::string name = fmt::format("{:.6g} h", keys.time);
        if (std::ranges::count(sample_keys, keys.time, &SampleKeys::time) > 1) name += fmt::format(", sample {}", i);
        Sample& sample = samples.emplace_back(
            Sample{name, Dilution(founders ? scaled_to(start, *founders) : start, cytometer, keys.time, smooth)});
        sample.held_out = keys.held_out;
        if (!keys.file) continue;
        const std::string file = keys.file->filename();
        const std::vector<double> counts = cytometer->bins().count(end, threshold);
        sample.observed.emplace(counts, *cytometer);
        sample.above_bins = counts.back();
        sample.below_threshold = end.cells() - sample.observed->cells() - sample.above_bins;
        if (sample.observed->cells() == 0)
            problems.add(fmt::format("sample[{}].file", i), "has no cell between the threshold and bins.max.");
        if (sample.below_threshold >= 1)
            context.log.note("{}: {:.0f} cells below the threshold are left out", file, sample.below_threshold);
        if (sample.above_bins > 0)
            context.log.warn("{}: {:.0f} cells above bins.max are left out.", file, sample.above_bins);
        if (const double dim = start.cells_before(start.first_above(threshold)) / start.cells(); dim > 0.01) {
            context.log.warn(
                "{:.0f}% of the initial cells are not above the threshold. The shares include them, and "
                "so does the Hellinger distance; gate them out if they are unlabeled.",
                100 * dim);
        }
        if (axes_differ(start, end)) {
            context.log.warn(
                "{} has an axis up to {:.6g}, and its initial file up to {:.6g}. Were they measured alike?", file,
                end.rows().back().level, start.rows().back().level);
        }
    }
    problems.raise();
    Plan plan{{{"founders", fmt::format("{:.0f}", samples[0].dilution.founders().cells())}},
              {1e7, 0},
              {"histograms.csv", "generations.csv"},
              {}};
    for (const Histogram& histogram : read) plan.memory.host += 48.0 * static_cast<double>(histogram.rows().size());
    return plan;
}

}  // namespace vivace::proliferation
