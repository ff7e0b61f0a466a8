#include "vivace/models/proliferation/peaks/case.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/proliferation/experiment/tasks.hpp"

namespace vivace::proliferation {

void PeaksCase::Window::declare(Keys& keys) {
    keys.add("bins", bins, "Equal in the logarithm.").at_least(16).at_most(4096);
    keys.add("min", min, "By default below the last generation's peak.").above(0);
    keys.add("max", max, "By default three times the control's peak, or more for a wide peak.").above(0);
}

void PeaksCase::Stimulated::declare(Keys& keys) {
    keys.add("time", time, "For the report.").unit("h").at_least(0);
    keys.add("file", file, "An FCS file, a histogram or a table of cells.").required();
}

void PeaksCase::declare(Keys& keys) {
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

void PeaksCase::check(Problems& problems) {
    if (samples.empty()) problems.add("sample", "must list at least one file.");
    if (ratio && ratio->range().high >= 1) problems.add("ratio", "must be below 1.");
}

void PeaksCase::read_control(const Histogram& unstimulated, Problems& problems, Log& log) {
    const bool has_light = unstimulated.quantile(0.97) > 0;
    control = has_light ? fit_control(unstimulated) : ControlPeak{};
    if (control.level <= background.value_or(0))
        problems.add("initial", "has its peak at {:.4g}, which is not above the background. Is the channel right?",
                     control.level);
    problems.raise();
    const std::size_t first_stained = unstimulated.first_above(control.level / control.reach());
    const double dim = unstimulated.cells_before(first_stained) / unstimulated.cells();
    const double bright =
        1 - unstimulated.cells_before(unstimulated.first_above(control.level * control.reach())) / unstimulated.cells();
    if (dim > 0.2)
        log.warn("{:.0f}% of the control's events are far below its peak at {:.4g}, and are taken for unlabeled cells.",
                 100 * dim, control.level);
    if (bright > 0.002)
        log.warn(
            "{:.1f}% of the control's events are far above its peak at {:.4g}. If those are the stained cells, gate "
            "on them.",
            100 * bright, control.level);
    const auto range_of = [](const std::optional<Positive>& number) {
        return number ? std::optional(number->range()) : std::nullopt;
    };
    const auto unlabeled = std::span(unstimulated.rows()).first(first_stained);
    unlabeled_ = Histogram({unlabeled.begin(), unlabeled.end()});
    setup_ = {.control = control,
              .unlabeled_share = dim,
              .generations = generations,
              .undivided = range_of(undivided),
              .ratio = range_of(ratio),
              .width = range_of(width),
              .background = background ? std::optional(Range{*background, *background}) : std::nullopt};
}

void PeaksCase::fill_window(Problems& problems) {
    const double floor = background.value_or(0);
    const Range top = undivided ? undivided->range() : Range{control.level, control.level};
    const double last = std::pow(ratio ? ratio->range().low : 0.5, generations);
    if (!window.min) window.min = (floor + top.low * last) / std::max(1.5, std::pow(10, 2 * control.width));
    if (!window.max) window.max = top.high * std::max(3.0, std::pow(10, 4 * control.width));
    if (*window.min >= top.high + (undivided ? floor : 0) || *window.max <= top.low)
        problems.add("window", "must reach from below to above the undivided peak, at {:.4g}.", top.at(0.5));
    problems.raise();
    edges = Bins(window.bins + 1, *window.min, *window.max).edges();
    for (double& edge : edges) edge = std::log10(edge);
}

PeaksCase::Well PeaksCase::read_well(const std::filesystem::path& file, const Tube& first_control, Log& log) const {
    Well well{.name = file.filename()};
    Tube tube;
    try {
        tube = acquisition.read(file, log);
    } catch (const InputError& error) {
        well.failure = replaced(error.what(), file.string(), well.name);  // a report holds no paths
        return well;
    }
    compare_settings(first_control, tube, log);
    PeakFit fit(Bins(window.bins + 1, *window.min, *window.max), tube.cells, unlabeled_, setup_);
    const double inside = sum_of(fit.observed());
    if (inside == 0) {
        well.failure = fmt::format("the window keeps no event of {}.", well.name);
        return well;
    }
    if (inside < 0.95 * tube.cells.cells())
        log.warn("{}: {:.0f}% of the events are outside the window.", well.name,
                 100 - 100 * inside / tube.cells.cells());
    if (inside < 100) log.warn("{} has only {:.0f} events in the window.", well.name, inside);
    well.fit = std::move(fit);
    return well;
}

Plan PeaksCase::prepare(const Context& context, Problems& problems) {
    std::vector<Tube> controls;
    for (const auto& file : initial.files) {
        controls.push_back(acquisition.read(file, context.log));
        compare_settings(controls.front(), controls.back(), context.log);
    }
    read_control(pooled(controls), problems, context.log);
    fill_window(problems);
    wells.clear();
    for (const Stimulated& sample : samples) wells.push_back(read_well(sample.file, controls.front(), context.log));
    if (std::ranges::none_of(wells, [](const Well& well) { return well.fit.has_value(); }))
        throw InputError("{}", wells.front().failure);
    for (const Well& well : wells) {
        if (!well.fit) context.log.warn("{} is left out: {}", well.name, well.failure);
    }
    return {{{"control's peak", fmt::format("{:.5g}, {:.3f} decades wide", control.level, control.width)}},
            {1e7, 0},
            {"generations.csv", "histograms.csv", "indices.csv"},
            {}};
}

std::unique_ptr<Case> make_peaks() { return std::make_unique<PeaksCase>(); }

}  // namespace vivace::proliferation
