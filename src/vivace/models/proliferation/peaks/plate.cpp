#include "vivace/models/proliferation/peaks/plate.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"

namespace vivace::proliferation {
namespace {

struct Control {
    Tube detector;  ///< the first file's name and settings, without its cells
    Histogram cells;
    ControlPeak peak;
};

/// A well's events are not kept, since a plate has many.
struct BinnedWell {
    std::string name;
    std::optional<PeakWindow> window = {};
    double events = 0;  ///< in the window or not
    std::string failure = {};
};

Control read_control(const PeaksParameters& keys, Log& log) {
    const std::vector<Tube> tubes = keys.acquisition.read_initial(keys.initial, log);
    Control control{.detector = {.name = tubes[0].name, .voltage = tubes[0].voltage, .gain = tubes[0].gain},
                    .cells = pooled(tubes),
                    .peak = {}};
    if (control.cells.quantile(0.97) > 0) control.peak = fit_control(control.cells);
    return control;
}

/// Those of the control's events that are far below its peak.
Histogram unlabeled_of(const Control& control) {
    const auto rows =
        std::span(control.cells.rows()).first(control.cells.first_above(control.peak.level / control.peak.reach()));
    return Histogram({rows.begin(), rows.end()});
}

PeakFit::Setup fit_setup(const PeaksParameters& keys, const Histogram& unstimulated, const ControlPeak& control,
                         Problems& problems, Log& log) {
    if (control.level <= keys.background.value_or(0))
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
    return {.control = control,
            .unlabeled_share = dim,
            .generations = keys.generations,
            .undivided = range_of(keys.undivided),
            .ratio = range_of(keys.ratio),
            .width = range_of(keys.width),
            .background = keys.background ? std::optional(Range{*keys.background, *keys.background}) : std::nullopt};
}

void fill_window(PeaksParameters& keys, const ControlPeak& control, Problems& problems) {
    PeaksParameters::Window& window = keys.window;
    const double floor = keys.background.value_or(0);
    const Range top = keys.undivided ? keys.undivided->range() : Range{control.level, control.level};
    const double last = std::pow(keys.ratio ? keys.ratio->range().low : 0.5, keys.generations);
    if (!window.min) window.min = (floor + top.low * last) / std::max(1.5, std::pow(10, 2 * control.width));
    if (!window.max) window.max = top.high * std::max(3.0, std::pow(10, 4 * control.width));
    if (*window.min >= top.high + (keys.undivided ? floor : 0) || *window.max <= top.low)
        problems.add("window", "must reach from below to above the undivided peak, at {:.4g}.", top.at(0.5));
    problems.raise();
}

BinnedWell read_well(const Acquisition& acquisition, const std::filesystem::path& file, const Bins& bins,
                     const Tube& control, Log& log) {
    BinnedWell well{.name = file.filename()};
    Tube tube;
    try {
        tube = acquisition.read(file, log);
    } catch (const InputError& error) {
        well.failure = replaced(error.what(), file.string(), well.name);  // a report holds no paths
        return well;
    }
    compare_settings(control, tube, log);
    PeakWindow window(bins, tube.cells);
    const double inside = sum_of(window.observed);
    if (inside == 0) {
        well.failure = fmt::format("the window keeps no event of {}.", well.name);
        return well;
    }
    if (inside < 0.95 * tube.cells.cells())
        log.warn("{}: {:.0f}% of the events are outside the window.", well.name,
                 100 - 100 * inside / tube.cells.cells());
    if (inside < 100) log.warn("{} has only {:.0f} events in the window.", well.name, inside);
    well.window = std::move(window);
    well.events = tube.cells.cells();
    return well;
}

}  // namespace

Plate read_plate(PeaksParameters& parameters, const Context& context, Problems& problems) {
    InputCache::Files others;
    Json source = parameters.acquisition.source(parameters.initial);
    const auto control = shared_input(context, source, others, [&] { return read_control(parameters, context.log); });
    const PeakFit::Setup setup = fit_setup(parameters, control->cells, control->peak, problems, context.log);
    fill_window(parameters, control->peak, problems);

    const PeaksParameters::Window& window = parameters.window;
    const Bins bins(window.bins + 1, *window.min, *window.max);
    source["window"] = {window.bins, *window.min, *window.max};
    for (const auto& sample : parameters.samples) source["wells"].push_back(sample.file.string());
    const auto binned = shared_input(context, source, others, [&] {
        std::vector<BinnedWell> wells;
        wells.reserve(parameters.samples.size());
        for (const auto& sample : parameters.samples)
            wells.push_back(read_well(parameters.acquisition, sample.file, bins, control->detector, context.log));
        return wells;
    });
    if (std::ranges::none_of(*binned, [](const BinnedWell& well) { return well.window.has_value(); }))
        throw InputError("{}", binned->front().failure);

    Plate plate{.control = control->peak, .edges = bins.edges(), .wells = {}};
    for (double& edge : plate.edges) edge = std::log10(edge);
    const Histogram unlabeled = unlabeled_of(*control);
    for (const BinnedWell& well : *binned) {
        Plate::Well& ready = plate.wells.emplace_back(Plate::Well{.name = well.name, .failure = well.failure});
        if (well.window) {
            ready.fit.emplace(bins, *well.window, well.events, unlabeled, setup);
        } else {
            context.log.warn("{} is left out: {}", well.name, well.failure);
        }
    }
    return plate;
}

}  // namespace vivace::proliferation
