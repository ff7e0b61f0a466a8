#include "vivace/models/proliferation/experiment/experiment.hpp"

#include "vivace/core/describe_keys.hpp"
#include "vivace/engine/context/input_cache.hpp"

namespace vivace::proliferation {
namespace {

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

void fill_bins(ExperimentKeys& keys, const ExperimentTubes& tubes, Problems& problems) {
    double brightest = 0;
    for (std::size_t i = 0; i < tubes.chases.size(); ++i) {
        const ExperimentTubes::Chase& chase = tubes.chases[i];
        const std::optional<Positive>& scale = keys.sample_keys[i].scale;
        brightest = std::max(brightest, chase.start.quantile(1) * std::max(scale ? scale->value.value_or(1) : 1, 1.0));
        if (chase.end.cells.cells() > 0) brightest = std::max(brightest, chase.end.cells.quantile(1));
    }
    const double threshold = keys.threshold;
    ExperimentKeys::BinKeys& bins = keys.bins;
    if (brightest <= threshold)
        problems.add("threshold", "= {} leaves no cell; the brightest is {:.6g}.", threshold, brightest);
    problems.raise();
    if (!bins.max) bins.max = std::ceil(1.05 * brightest);
    if (!bins.min) bins.min = threshold > 0 ? threshold : *bins.max / 1e4;
    if (*bins.max <= std::max(*bins.min, threshold))
        problems.add("bins.max", "must be above bins.min and the threshold.");
    problems.raise();
}

/// All that the cytometer depends on, as a key of shared_input().
Json cytometer_source(const ExperimentKeys& keys, const ExperimentTubes& tubes) {
    Json source{{"bins", {keys.bins.count, *keys.bins.min, *keys.bins.max}}, {"threshold", keys.threshold}};
    if (const auto& given = keys.autofluorescence)
        source["background"] = given->file ? tubes.source : Json{*given->mean, *given->sd};
    return source;
}

Cytometer make_cytometer(const ExperimentKeys& keys, const ExperimentTubes& tubes) {
    std::optional<Autofluorescence> background;
    if (const auto& given = keys.autofluorescence)
        background = given->file ? Autofluorescence{*tubes.unstained}
                                 : Autofluorescence{Histogram({{*given->mean, 1}}), *given->sd};
    return {Bins(keys.bins.count, *keys.bins.min, *keys.bins.max), keys.threshold, std::move(background)};
}

Sample make_sample(const ExperimentKeys& experiment, std::size_t number, const ExperimentTubes::Chase& chase,
                   const std::shared_ptr<const Cytometer>& cytometer, bool smooth) {
    const ExperimentKeys::SampleKeys& keys = experiment.sample_keys[number];
    std::string name = fmt::format("{:.6g} h", keys.time);
    if (std::ranges::count(experiment.sample_keys, keys.time, &ExperimentKeys::SampleKeys::time) > 1)
        name += fmt::format(", sample {}", number);
    Dilution dilution(chase.start, cytometer, keys.time, smooth);
    if (experiment.founders) dilution = dilution.with_founders(scaled_to(chase.start, *experiment.founders));
    if (keys.scale && keys.scale->value) dilution = dilution.with_scale(*keys.scale->value);
    Sample sample{.name = name, .dilution = dilution, .held_out = keys.held_out, .number = number};
    if (!keys.file || !chase.end.failure.empty()) return sample;

    const Histogram& end = chase.end.cells;
    const Bins& bins = cytometer->bins();
    const std::vector<double> counts =
        smooth ? bins.count_evenly(end, experiment.threshold) : bins.count(end, experiment.threshold);
    sample.observed.emplace(counts, *cytometer);
    sample.above_bins = counts.back();
    sample.below_threshold = std::max(end.cells() - sample.observed->cells() - sample.above_bins, 0.0);
    return sample;
}

}  // namespace

Experiment::Experiment(ExperimentKeys& keys, const Context& context, Problems& problems)
    : keys_(&keys), tubes_(read_tubes(keys, context)) {
    fill_bins(keys, *tubes_, problems);
    InputCache::Files others;
    cytometer_ =
        shared_input(context, cytometer_source(keys, *tubes_), others, [&] { return make_cytometer(keys, *tubes_); });
    samples_ = shared_samples(false, context);
    check_samples(context.log, problems);
    problems.raise();
}

std::vector<Sample> Experiment::shared_samples(bool smooth, const Context& context) const {
    Json source{{"tubes", tubes_->source},
                {"cytometer", cytometer_source(*keys_, *tubes_)},
                {"founders", keys_->founders.value_or(0)},
                {"smooth", smooth}};
    for (ExperimentKeys::SampleKeys sample : keys_->sample_keys) source["samples"].push_back(resolved(slot_of(sample)));
    InputCache::Files others;
    return *shared_input(context, source, others, [&] {
        std::vector<Sample> samples;
        samples.reserve(tubes_->chases.size());
        for (const auto& chase : tubes_->chases)
            samples.push_back(make_sample(*keys_, samples.size(), chase, cytometer_, smooth));
        return samples;
    });
}

std::vector<Sample> Experiment::smooth_samples(const Context& context) const {
    std::vector<Sample> smooth = shared_samples(true, context);
    for (Sample& sample : smooth) {
        if (!samples_[sample.number].observed) sample.observed.reset();
    }
    return smooth;
}

Plan Experiment::plan() const {
    Plan plan;
    plan.sizes = {{"founders", fmt::format("{:.0f}", samples_[0].dilution.founders().cells())}};
    plan.files = {"histograms.csv", "generations.csv"};
    plan.memory.host = 1e7;
    for (const ExperimentTubes::Chase& chase : tubes_->chases)
        plan.memory.host += 72.0 * static_cast<double>(chase.start.rows().size() + chase.end.cells.rows().size());
    return plan;
}

void Experiment::check_samples(Log& log, Problems& problems) {
    const auto has_cells = [](const Sample& sample) { return sample.observed && sample.observed->cells() > 0; };
    const bool has_any = std::ranges::any_of(samples_, has_cells);
    for (Sample& sample : samples_) {
        const ExperimentTubes::Chase& chase = tubes_->chases[sample.number];
        const Histogram& start = chase.start;
        const Histogram& end = chase.end.cells;
        const std::string& file = chase.end.name;
        std::string failure = chase.end.failure;
        if (sample.observed && !has_cells(sample)) {
            failure = file + " has no cell between the threshold and bins.max.";
            sample.observed.reset();
        }
        if (!failure.empty() && has_any) log.warn("{} is left out: {}", file, failure);
        if (!failure.empty() && !has_any)
            problems.add(fmt::format("sample[{}].file", sample.number), "is of no use: {}", failure);
        if (!sample.observed) continue;
        if (sample.below_threshold >= 1)
            log.note("{}: {:.0f} cells below the threshold are left out", file, sample.below_threshold);
        if (sample.above_bins > 0) log.warn("{}: {:.0f} cells above bins.max are left out.", file, sample.above_bins);
        if (const double dim = start.cells_before(start.first_above(keys_->threshold)) / start.cells(); dim > 0.01) {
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
