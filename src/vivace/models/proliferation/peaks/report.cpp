#include "vivace/models/proliferation/peaks/report.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace::proliferation {
namespace {

Figure peaks_figure(const PeaksParameters& parameters, const Plate& plate, const PeakFit& fit, const Peaks& peaks,
                    const std::string& name) {
    std::vector<double> x(fit.observed().size());
    for (std::size_t b = 0; b < x.size(); ++b) x[b] = std::pow(10, (plate.edges[b] + plate.edges[b + 1]) / 2);
    Plot plot{{"Fluorescence", true},
              {"Cells in a bin"},
              {{"All generations", x, fit.expected(peaks)}, {"Observed", x, fit.observed(), Curve::Style::points}}};
    const Columns parts = fit.parts(peaks);
    Curve each{"Each generation", {}, {}, Curve::Style::dashes};
    for (int g = 0; g <= parameters.generations; ++g) {
        for (std::size_t b = 0; b <= x.size(); ++b) {  // with gaps between the peaks
            each.x.push_back(x[std::min(b, x.size() - 1)]);
            each.y.push_back(b < x.size() && parts[g][b] > 0.1 ? parts[g][b] : NAN);
        }
        plot.marks.push_back({PeakFit::center(peaks, g), std::to_string(g)});
    }
    plot.curves.push_back(std::move(each));
    return {"Generations in " + name, "The numbers above the peaks count divisions.", plot};
}

void warn_of_miscounts(const PeaksParameters& parameters, const Plate& plate, const PeakFit& fit,
                       const CubePoint& point, const std::string& name, Log& log) {
    const Peaks peaks = fit.peaks_at(point);
    const double sd =
        std::max(peaks.width, parameters.width ? 0 : plate.control.width) * plate.control.shoulder.relative_sd();
    const double distance = -std::log10(std::max(peaks.ratio, parameters.ratio ? 0 : 0.5));
    if (sd > distance / 2) {
        log.warn(
            "{}: the peaks are not resolved, being {:.2f} decades wide and {:.2f} apart. The indices then rest on the "
            "control's peak; see their intervals.",
            name, sd, distance);
    }
    const double kept = peaks.undivided / (plate.control.level - peaks.background);
    if (!parameters.undivided && proliferation_indices(peaks.cells)[0].value > 98) {
        log.warn(
            "{}: hardly any cells are as bright as the control. Either all have divided, or the dye has faded and "
            "generations are overcounted; then set `undivided`, or use a control from the same day.",
            name);
    } else if (!parameters.undivided && kept < 0.75) {
        log.warn("{}: the undivided peak is {:.0f}% dimmer than the control's, as if the dye had faded.", name,
                 100 - 100 * kept);
    }
    const auto is_on_bound = [](const std::optional<Positive>& given, double fraction) {
        return (fraction == 0 || fraction == 1) && !(given && given->range().fixed());
    };
    if (is_on_bound(parameters.undivided, point[0]) || is_on_bound(parameters.ratio, point[1]))
        log.warn("{}: the undivided peak or the ratio is on a bound, so generations may be miscounted.", name);
    if (!parameters.background && peaks.background > 0.1 * plate.control.level)
        log.warn("{}: the background seems to be over a tenth of the control's peak. Measure it, and set `background`.",
                 name);
    if (peaks.cells.back() > 0.1 * sum_of(peaks.cells)) {
        log.warn(
            "{}: over a tenth of the cells are in the last generation. Raise `generations`, or gate them out if "
            "they are unlabeled.",
            name);
    }
}

/// A well that failed has its reason, and no number for any index.
Json well_results(const Plate::Well& well, const WellResult& found) {
    Json results{{"file", well.name}};
    if (!well.fit) {
        results["failure"] = well.failure;
        for (const ProliferationIndex& index : proliferation_indices({1})) results[std::string(index.key)] = NAN;
        return results;
    }
    const Peaks peaks = well.fit->peaks_at(found.best.point);
    results.update({{"events", sum_of(well.fit->observed())},
                    {"deviance", well.fit->deviance(peaks)},
                    {"dispersion", well.fit->dispersion(peaks)},
                    {"undivided", peaks.undivided},
                    {"ratio", peaks.ratio},
                    {"width", peaks.width},
                    {"noise", peaks.noise},
                    {"background", peaks.background},
                    {"unlabeled", peaks.unlabeled},
                    {"generations", peaks.cells}});
    auto interval = found.intervals.begin();
    for (const ProliferationIndex& index : proliferation_indices(peaks.cells)) {
        results[std::string(index.key)] = index.value;
        results["intervals"][std::string(index.key)] = {interval->low, interval->high};
        ++interval;
    }
    return results;
}

/// "61.9 (59.8–64.0)"
std::string with_interval(const Json& results, std::string_view index) {
    const std::string key(index);
    if (results.contains("failure")) return "failed";
    if (std::isnan(results[key].get<double>())) return "none divided";
    const Json& ends = results["intervals"][key];
    return fmt::format("{:.3g} ({:.3g}–{:.3g})", results[key].get<double>(), ends[0].get<double>(),
                       ends[1].get<double>());
}

Figure indices_figure(const Json& wells) {
    Table table{{"Sample"}, {}};
    std::string formulas;
    for (const Json& well : wells) table.rows.push_back({well["file"].get<std::string>()});
    for (const ProliferationIndex& index : proliferation_indices({1})) {
        table.columns.emplace_back(index.name);
        formulas += fmt::format(" {}: {}.", index.name, index.formula);
        for (std::size_t w = 0; w < wells.size(); ++w) table.rows[w].push_back(with_interval(wells[w], index.key));
    }
    return {"Indices",
            "With 95% intervals. Generation g has N cells, from c = N/2^g founders; Σ′ leaves out g = 0." + formulas +
                " The names are FlowJo's. Other programs swap them, so compare the formulas.",
            table};
}

std::string indices_table(const Json& wells) {
    const auto field = [](const Json& results, const std::string& path) {
        const double value = results.value(Json::json_pointer(path), double{NAN});
        return std::isnan(value) ? std::string(",") : fmt::format(",{:.6g}", value);
    };
    std::string text = "sample,file,events";
    for (const ProliferationIndex& index : proliferation_indices({1}))
        text += fmt::format(",{0},{0}_low,{0}_high", index.key);
    text += ",failure\n";
    for (std::size_t w = 0; w < wells.size(); ++w) {
        const Json& well = wells[w];
        text += fmt::format("{},{}{}", w, csv_field(well["file"].get<std::string>()), field(well, "/events"));
        for (const ProliferationIndex& index : proliferation_indices({1})) {
            text += field(well, fmt::format("/{}", index.key));
            for (const int end : {0, 1}) text += field(well, fmt::format("/intervals/{}/{}", index.key, end));
        }
        text += "," + csv_field(well.value("failure", "")) + "\n";
    }
    return text;
}

void add_answer(const Json& wells, Outcome& outcome) {
    const auto has_failed = [](const Json& well) { return well.contains("failure"); };
    const Json& first = *std::find_if_not(wells.begin(), wells.end(), has_failed);
    for (const ProliferationIndex& index : proliferation_indices({1}))
        outcome.facts.push_back({std::string(index.name), with_interval(first, index.key)});
    const double divided = first["percent_divided"];
    outcome.answer =
        fmt::format("In {}, {:.1f}% of the initial cells divided", first["file"].get<std::string>(), divided);
    outcome.answer +=
        divided >= 0.05 ? fmt::format(", on average {:.3g} times.", first["proliferation_index"].get<double>()) : ".";
    if (const auto failed = std::count_if(wells.begin(), wells.end(), has_failed))
        outcome.answer += fmt::format(" {} of the {} samples could not be fitted.", failed, wells.size());
}

}  // namespace

void report_peaks(const PeaksParameters& parameters, const Plate& plate, const std::vector<WellResult>& findings,
                  Log& log, Outcome& outcome) {
    Series generations{{"sample", "generation", "center", "cells", "founders"}, {}};
    Series histograms{{"sample", "upper_edge", "observed", "model"}, {}};
    Json wells;
    for (std::size_t w = 0; w < findings.size(); ++w) {
        const Plate::Well& well = plate.wells[w];
        wells.push_back(well_results(well, findings[w]));
        if (!well.fit) continue;
        const PeakFit& fit = *well.fit;
        const Peaks peaks = fit.peaks_at(findings[w].best.point);
        outcome.figures.push_back(peaks_figure(parameters, plate, fit, peaks, well.name));
        warn_of_miscounts(parameters, plate, fit, findings[w].best.point, well.name, log);

        const auto sample = static_cast<double>(w);
        for (int g = 0; g <= parameters.generations; ++g)
            generations.rows.push_back({sample, static_cast<double>(g), PeakFit::center(peaks, g), peaks.cells[g],
                                        std::ldexp(peaks.cells[g], -g)});
        const std::vector<double> model = fit.expected(peaks);
        for (std::size_t b = 0; b < model.size(); ++b)
            histograms.rows.push_back({sample, std::pow(10, plate.edges[b + 1]), fit.observed()[b], model[b]});
    }
    outcome.results = wells.front();
    outcome.results["control"] = {{"level", plate.control.level}, {"width", plate.control.width}};
    outcome.results["samples"] = wells;
    add_answer(wells, outcome);
    outcome.figures.insert(wells.size() > 1 ? outcome.figures.begin() : outcome.figures.end(), indices_figure(wells));
    outcome.tables["generations.csv"] = std::move(generations);
    outcome.tables["histograms.csv"] = std::move(histograms);
    outcome.tables["indices.csv"] = indices_table(wells);
}

}  // namespace vivace::proliferation
