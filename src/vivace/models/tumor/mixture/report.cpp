#include "vivace/models/tumor/mixture/report.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/tumor/equations/fields.hpp"
#include "vivace/models/tumor/output/field_figures.hpp"
#include "vivace/models/tumor/output/segmentation.hpp"
#include "vivace/models/tumor/output/therapy_figures.hpp"

namespace vivace::tumor {
namespace {

std::string label_of(const std::string& field) {
    const FieldKind& kind = field_kind(field);
    return with_unit(kind.label, kind.unit);
}

void add_courses(const Parameters& parameters, const Series& series, double now, std::vector<Figure>& figures) {
    const Axis days{"Time (days)"};
    const std::vector<Plot::Mark> marks = dose_marks(parameters.therapy, now);
    const auto curve = [&](const char* name, const char* column) {
        return Curve{name, series.column("time"), series.column(column)};
    };
    const char* measure = std::array{"Length", "Area", "Volume"}.at(parameters.grid.dimensions() - 1);
    figures.push_back({"Growth",
                       marks.empty() ? "Of the whole tumor, mirror images included." : "Dotted lines mark the doses.",
                       Plot{days,
                            {fmt::format("{} ({})", measure, parameters.grid.volume_unit())},
                            {curve("Viable", "viable"), curve("Dead", "dead")},
                            marks}});
    figures.push_back({"Oxygen", "The lowest partial pressure anywhere.",
                       Plot{days, {"Oxygen (mmHg)"}, {curve("", "oxygen_min")}, marks}});
    if (!parameters.therapy.drugs.empty()) figures.push_back(plasma_figure(parameters.therapy, series, now));
}

/// The fields that the last figures show.
enum Shown { viable_shown, dead_shown, matrix_shown };
const std::vector<std::string> shown_fields{"viable", "dead", "matrix", "blood", "oxygen"};

BoxReader share_in(const std::vector<BoxReader>& last) {
    return share_reader(last[viable_shown], last[dead_shown], last[matrix_shown]);
}

Figure profiles(const Parameters& parameters, const Inputs& inputs, const std::vector<BoxReader>& last, double now) {
    Plot plot{{"Distance from the center (mm)"}, {"Fraction, or share of the normal level"}, {}};
    for (std::size_t i = 0; i < last.size(); ++i) {
        Curve& curve = plot.curves.emplace_back(radial_profile(last[i], inputs.frame_grid, inputs.initial.center()));
        curve.name = field_kind(shown_fields[i]).label;
        if (shown_fields[i] != "oxygen") continue;
        curve.name += ", relative to blood";
        for (double& y : curve.y)
            y /= parameters.constants.oxygen.pressure_per_level * parameters.constants.oxygen.blood_level;
    }
    return {"Radial profiles", fmt::format("Means over shells, on day {:.4g}.", now), plot};
}

void add_answer(const Parameters& parameters, const Series& series, double now, Outcome& outcome) {
    const auto result = [&](const char* name) { return outcome.results[name].get<double>(); };
    const std::string unit = parameters.grid.volume_unit();
    outcome.answer = fmt::format(
        "On day {:.4g} the tumor has {:.5g} {} of viable cells, from {:.5g} at the start, and {:.5g} {} of dead "
        "ones.",
        now, result("viable"), unit, series.column("viable").at(0), result("dead"), unit);
    if (!parameters.resolves_rim()) {
        outcome.answer += fmt::format(
            " This is only qualitative, since the grid and the edge do not resolve the viable rim of {:.2g} mm.",
            parameters.rim_depth());
    }
    outcome.facts = {{"Viable", fmt::format("{:.5g} {}", result("viable"), unit)},
                     {"Dead", fmt::format("{:.5g} {}", result("dead"), unit)},
                     {"Radius along x", fmt::format("{:.3g} mm", result("radius_axis"))},
                     {"Lowest oxygen", fmt::format("{:.3g} mmHg", result("oxygen_min"))},
                     {"Lowest pH", fmt::format("{:.2f}", result("ph_min"))},
                     {"Mass ledger error", fmt::format("{:.1e}", result("ledger_error"))}};
}

/// On the root, which has the folder.
void add_figures(const Parameters& parameters, const Inputs& inputs, const History& history,
                 const std::vector<BoxReader>& last, double outline_level, double now, std::vector<Figure>& figures) {
    const Domain& grid = inputs.frame_grid;
    add_courses(parameters, history.series, now, figures);
    std::vector<LabeledField> recorded;
    recorded.reserve(parameters.output.fields.size());
    for (const std::string& name : parameters.output.fields)
        recorded.push_back({.name = name, .label = label_of(name)});
    if (auto slices = slices_figure(history.frames, *history.folder, recorded, grid, inputs.initial.center()))
        figures.push_back(std::move(*slices));
    figures.push_back(profiles(parameters, inputs, last, now));
    if (grid.dimensions() < 3) return;
    Named<BoxReader> colors;
    for (std::size_t i = last.size(); i-- > 0;) colors.emplace_back(label_of(shown_fields[i]), last[i]);
    if (auto outline = surface_figure(share_in(last), outline_level, colors, grid, now))
        figures.push_back(std::move(*outline));
}

}  // namespace

void report(const Parameters& parameters, const Inputs& inputs, Simulation& simulation, const WholeFields& whole,
            double outline_level, const History& history, const Context& context, Outcome& outcome) {
    const double now = simulation.time();
    for (const auto& [name, value] : simulation.observe()) outcome.results[name] = value;
    outcome.results["time"] = now;
    add_answer(parameters, history.series, now, outcome);
    if (!history.has_folder) return;

    const Domain& grid = inputs.window.grid;
    for (const std::string& name : *parameters.output.nifti ? parameters.output.fields : std::vector<std::string>()) {
        on_root_reading(context.ranks, whole({name}), [&](const std::vector<BoxReader>& field) {
            write_image(*history.folder, name, grid.cells(), grid.placement, field[0]);
        });
    }
    on_root_reading(context.ranks, simulation.fields(shown_fields), [&](const std::vector<BoxReader>& last) {
        add_figures(parameters, inputs, history, last, outline_level, now, outcome.figures);
    });
    const Image* scan = inputs.initial.scan();
    if (scan == nullptr || !*parameters.output.nifti) return;
    on_root_reading(context.ranks, whole({"viable", "dead", "matrix"}), [&](const std::vector<BoxReader>& last) {
        Segmentation(*scan, grid, share_in(last), last[viable_shown], last[dead_shown])
            .write(*history.folder, context.log);
    });
}

}  // namespace vivace::tumor
