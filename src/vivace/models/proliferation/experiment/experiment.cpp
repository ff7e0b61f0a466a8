#include "vivace/models/proliferation/experiment/experiment.hpp"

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
    keys.add("file", file, "What was measured then: an FCS file, a histogram or a table of cells. A fit needs it.");
    keys.add("initial", initial, "This sample's own initial file, in place of [initial].");
    keys.add("held_out", held_out, "Keep it out of a fit, and test the fit's prediction on it.");
    keys.add("scale", scale,
             "How much brighter the same label is in this tube than in the initial one, as beads tell. A fit may give "
             "{ min, max }, which is its default after a change of voltage.")
        .shorthand("value");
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

void ExperimentCase::make_cytometer(Log& log, Problems& problems) {
    double brightest = 0;
    for (std::size_t i = 0; i < tubes_.size(); ++i) {
        const std::optional<Positive>& scale = sample_keys[i].scale;
        brightest =
            std::max(brightest, tubes_[i].start.quantile(1) * std::max(scale ? scale->value.value_or(1) : 1, 1.0));
        if (tubes_[i].end.cells.cells() > 0) brightest = std::max(brightest, tubes_[i].end.cells.quantile(1));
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
        background = keys->file ? Autofluorescence{acquisition.read_unstained(*keys->file, log).cells}
                                : Autofluorescence{Histogram({{*keys->mean, 1}}), *keys->sd};
    }
    cytometer_ = std::make_shared<Cytometer>(Bins(bins.count, *bins.min, *bins.max), threshold, std::move(background));
}

std::vector<Sample> ExperimentCase::make_samples(bool smooth) const {
    std::vector<Sample> made;
    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        const SampleKeys& keys = sample_keys[i];
        std::string name = fmt::format("{:.6g} h", keys.time);
        if (std::ranges::count(sample_keys, keys.time, &SampleKeys::time) > 1) name += fmt::format(", sample {}", i);
        Dilution dilution(tubes_[i].start, cytometer_, keys.time, smooth);
        if (founders) dilution = dilution.with_founders(scaled_to(tubes_[i].start, *founders));
        if (keys.scale && keys.scale->value) dilution = dilution.with_scale(*keys.scale->value);
        Sample& sample =
            made.emplace_back(Sample{.name = name, .dilution = dilution, .held_out = keys.held_out, .number = i});
        const Histogram& end = tubes_[i].end.cells;
        const Bins& edges = cytometer_->bins();
        const std::vector<double> counts = smooth ? edges.count_evenly(end, threshold) : edges.count(end, threshold);
        if (!keys.file || !tubes_[i].end.failure.empty()) continue;
        sample.observed.emplace(counts, *cytometer_);
        sample.above_bins = counts.back();
        sample.below_threshold = std::max(end.cells() - sample.observed->cells() - sample.above_bins, 0.0);
    }
    return made;
}

Plan ExperimentCase::load(const Context& context, Problems& problems) {
    Log& log = context.log;
    initials.clear();
    for (const auto& file : initial.files) {
        initials.push_back(acquisition.read(file, log));
        compare_settings(initials.front(), initials.back(), log);
    }
    const Histogram common = pooled(initials);
    tubes_.clear();
    for (const SampleKeys& keys : sample_keys) {
        const Tube start = keys.initial ? acquisition.read(*keys.initial, log)
                                        : Tube{.name = initials[0].name,
                                               .cells = common,
                                               .voltage = initials[0].voltage,
                                               .gain = initials[0].gain};
        Tubes& tubes = tubes_.emplace_back(Tubes{.start = start.cells});
        if (!keys.file) continue;
        tubes.end = acquisition.read_well(*keys.file, log);
        tubes.changes_voltage = compare_settings(start, tubes.end, log);
    }
    make_cytometer(log, problems);
    samples = make_samples(false);
    check_tubes(log, problems);
    problems.raise();
    Plan plan{{{"founders", fmt::format("{:.0f}", samples[0].dilution.founders().cells())}},
              {1e7, 0},
              {"histograms.csv", "generations.csv"},
              {}};
    for (const Tubes& tubes : tubes_)
        plan.memory.host += 72.0 * static_cast<double>(tubes.start.rows().size() + tubes.end.cells.rows().size());
    return plan;
}

void ExperimentCase::check_tubes(Log& log, Problems& problems) {
    for (Sample& sample : samples) {
        Tube& end = tubes_[sample.number].end;
        if (!sample.observed || sample.observed->cells() > 0) continue;
        end.failure = end.name + " has no cell between the threshold and bins.max.";
        sample.observed.reset();
    }
    const bool has_any = std::ranges::any_of(samples, [](const Sample& sample) { return sample.observed.has_value(); });
    for (const Sample& sample : samples) {
        const Histogram& start = tubes_[sample.number].start;
        const auto& [file, end, failure, voltage, gain] = tubes_[sample.number].end;
        if (!failure.empty() && has_any) log.warn("{} is left out: {}", file, failure);
        if (!failure.empty() && !has_any)
            problems.add(fmt::format("sample[{}].file", sample.number), "is of no use: {}", failure);
        if (!sample.observed) continue;
        if (sample.below_threshold >= 1)
            log.note("{}: {:.0f} cells below the threshold are left out", file, sample.below_threshold);
        if (sample.above_bins > 0) log.warn("{}: {:.0f} cells above bins.max are left out.", file, sample.above_bins);
        if (const double dim = start.cells_before(start.first_above(threshold)) / start.cells(); dim > 0.01) {
            log.warn(
                "{:.0f}% of the initial cells are not above the threshold. The shares include them, and "
                "so does the Hellinger distance; gate them out if they are unlabeled.",
                100 * dim);
        }
        if (axes_differ(start, end)) {
            log.warn("{} has an axis up to {:.6g}, and its initial file up to {:.6g}. Were they measured alike?", file,
                     end.rows().back().level, start.rows().back().level);
        }
    }
}

}  // namespace vivace::proliferation
