#include "vivace/models/tumor/report.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/outcome.hpp"
#include "vivace/engine/results_folder.hpp"
#include "vivace/models/tumor/fields.hpp"
#include "vivace/models/tumor/views.hpp"

namespace vivace::tumor {
namespace {

using Values = std::vector<float>;

std::string label_of(const std::string& field) {
    const FieldKind& kind = field_kind(field);
    return kind.unit.empty() ? std::string(kind.label) : fmt::format("{} ({})", kind.label, kind.unit);
}

/// One mark for each time at which something is given. Only the first of a kind is labeled, so that none overlap.
std::vector<Plot::Mark> dose_marks(const TumorCase& setup, double now) {
    std::vector<Plot::Mark> marks;
    const auto mark = [&](double time, const std::string& label, bool labeled) {
        if (time > now) return;
        auto same = std::ranges::find(marks, time, &Plot::Mark::x);
        if (same == marks.end()) same = marks.insert(same, {time, ""});
        if (labeled) same->label += (same->label.empty() ? "" : " + ") + label;
    };
    for (const Drug& drug : setup.drugs) {
        for (const Drug::Dose& dose : drug.doses) mark(dose.time, drug.name, &dose == drug.doses.data());
    }
    for (const Fraction& fraction : setup.fractions)
        mark(fraction.time, "radiation", &fraction == setup.fractions.data());
    for (const Blockade& blockade : setup.blockades) mark(blockade.start, "blockade", true);
    return marks;
}

void add_courses(const TumorCase& setup, const Series& series, double now, std::vector<Figure>& figures) {
    const Axis days{"Time (days)"};
    const std::vector<Plot::Mark> marks = dose_marks(setup, now);
    const auto curve = [&](const char* name, const char* column) {
        return Curve{name, series.column("time"), series.column(column)};
    };
    const char* measure = std::array{"Length", "Area", "Volume"}.at(setup.grid.dimensions() - 1);
    figures.push_back({"Growth",
                       marks.empty() ? "Of the whole tumor, mirror images included." : "Dotted lines mark the doses.",
                       Plot{days,
                            {fmt::format("{} ({})", measure, setup.grid.volume_unit())},
                            {curve("Viable", "viable"), curve("Dead", "dead")},
                            marks}});
    figures.push_back({"Oxygen", "The lowest partial pressure anywhere.",
                       Plot{days, {"Oxygen (mmHg)"}, {curve("", "oxygen_min")}, marks}});
    if (setup.drugs.empty()) return;
    constexpr int samples = 600;
    Plot levels{days, {"Plasma level (µM)"}, {}};
    for (const Drug& drug : setup.drugs) {
        Curve& level = levels.curves.emplace_back(Curve{drug.name, {}, {}});
        for (int i = 0; i <= samples; ++i) {
            level.x.push_back(now * i / samples);
            level.y.push_back(drug.level(level.x.back()));
        }
    }
    figures.push_back({"Drugs", "In the plasma, or in the medium.", levels});
}

void add_slices(const TumorCase& setup, const History& history, std::vector<Figure>& figures) {
    const Domain& grid = setup.grid;
    const int most = setup.output.fields.size() > 8 ? 64 : 128;
    const Samples xs(grid, 0, most);
    const Samples ys(grid, 1, most);
    const int z = grid.voxel_at(setup.start_state.center())[2];
    Heatmap map{{"x (mm)"}, {"y (mm)"}, xs.coordinates, ys.coordinates, {}, grid.dimensions() > 1};
    for (const std::string& field : setup.output.fields) {
        Layer layer{label_of(field), {}};
        for (const std::size_t frame : history.frames.spread(11)) {
            const Values values = history.frames.read(*history.folder, frame, field);
            if (values.empty()) continue;
            layer.frames.push_back(
                {fmt::format("day {:.4g}", history.frames.times()[frame]), slice(values, grid, xs, ys, z)});
        }
        if (!layer.frames.empty()) map.layers.push_back(std::move(layer));
    }
    if (!map.layers.empty())
        figures.push_back({"Slices", "Through the tumor's center. output.fields chooses the fields.", map});
}

/// The scan's own voxels, labeled 1 where the tumor is mostly viable and 2 where it is mostly dead.
Scan segmentation(Scan scan, const Scan& share, const Scan& viable_lead) {
    scan.box().each([&](const Int3& p) {
        const Vec3 index = share.placement.index(scan.placement.world({{1.0 * p[0], 1.0 * p[1], 1.0 * p[2]}}));
        bool inside = true;
        for (int axis = 0; axis < 3; ++axis)
            inside = inside && index[axis] > -0.5 && index[axis] < share.cells[axis] - 0.5;
        scan.values.push_back(!inside || share.sample(index) < 0.5 ? 0.0F
                              : viable_lead.sample(index) >= 0     ? 1.0F
                                                                   : 2.0F);
    });
    return scan;
}

}  // namespace

void report(const TumorCase& setup, Simulation& simulation, const History& history, const Communicator& ranks,
            Outcome& outcome) {
    const Domain& grid = setup.grid;
    const double now = simulation.time();
    for (const auto& [name, value] : simulation.observe()) outcome.results[name] = value;
    outcome.results["time"] = now;
    const auto result = [&](const char* name) { return outcome.results[name].get<double>(); };
    const std::vector<Field> last = simulation.fields({"viable", "dead", "matrix", "blood", "oxygen"});
    const auto write = [&](const std::string& name, const Scan& scan) {
        history.folder->publish(name + ".nii.gz", [&](const std::filesystem::path& file) { write_nifti(file, scan); });
    };
    for (const std::string& name : *setup.output.nifti ? setup.output.fields : std::vector<std::string>()) {
        const Scan scan{grid.cells(), grid.placement, simulation.fields({name})[0].values};
        on_root(ranks, [&] { write(name, scan); });
    }

    on_root(ranks, [&] {
        const std::string unit = grid.volume_unit();
        outcome.answer = fmt::format(
            "On day {:.4g} the tumor has {:.5g} {} of viable cells, from {:.5g} at the start, and {:.5g} {} of dead "
            "ones.",
            now, result("viable"), unit, history.series.column("viable").at(0), result("dead"), unit);
        outcome.facts = {{"Viable", fmt::format("{:.5g} {}", result("viable"), unit)},
                         {"Dead", fmt::format("{:.5g} {}", result("dead"), unit)},
                         {"Radius along x", fmt::format("{:.3g} mm", result("radius_axis"))},
                         {"Lowest oxygen", fmt::format("{:.3g} mmHg", result("oxygen_min"))},
                         {"Lowest pH", fmt::format("{:.2f}", result("ph_min"))},
                         {"Mass ledger error", fmt::format("{:.1e}", result("ledger_error"))}};
        add_courses(setup, history.series, now, outcome.figures);
        add_slices(setup, history, outcome.figures);

        Plot profiles{{"Distance from the center (mm)"}, {"Fraction, or share of the normal level"}, {}};
        for (const Field& field : last) {
            Curve& curve = profiles.curves.emplace_back(radial_profile(field.values, grid, setup.start_state.center()));
            curve.name = field_kind(field.name).label;
            if (field.name != "oxygen") continue;
            curve.name += ", relative to blood";
            for (double& y : curve.y)
                y /= setup.constants.oxygen.pressure_per_level * setup.constants.oxygen.blood_level;
        }
        outcome.figures.push_back({"Radial profiles", fmt::format("Means over shells, on day {:.4g}.", now), profiles});
        if (grid.dimensions() < 3) return;

        Scan share{grid.cells(), grid.placement, last[0].values};
        Scan viable_lead = share;
        for (std::size_t i = 0; i < share.values.size(); ++i) {
            share.values[i] = (share.values[i] + last[1].values[i]) / (1 - last[2].values[i]);
            viable_lead.values[i] -= last[1].values[i];
        }
        if (*setup.output.nifti && setup.start_state.scan())
            write("segmentation", segmentation(*setup.start_state.scan(), share, viable_lead));
        auto [scene, weights] = surface(share.values, grid);
        if (scene.triangles.empty()) return;
        for (const Field& field : last) {
            Values values(weights.size());
            for (std::size_t i = 0; i < values.size(); ++i) {
                for (const auto& [voxel, weight] : weights[i])
                    values[i] += static_cast<float>(weight * field.values[voxel]);
            }
            scene.layers.insert(scene.layers.begin(),
                                {label_of(field.name), {{fmt::format("day {:.4g}", now), values}}});
        }
        outcome.figures.push_back({"Surface", "Where half the cells are tumor.", scene});
    });
}

}  // namespace vivace::tumor
