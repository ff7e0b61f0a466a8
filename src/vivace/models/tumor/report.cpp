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
    return with_unit(kind.label, kind.unit);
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
    const Domain& grid = setup.picture.grid;
    const int most = setup.output.fields.size() > 8 ? 64 : 128;
    const std::array plane{Samples(grid, 0, most), Samples(grid, 1, most),
                           Samples(grid.voxel_at(setup.start_state.center())[2])};
    Heatmap map{{"x (mm)"}, {"y (mm)"}, plane[0].coordinates, plane[1].coordinates, {}, grid.dimensions() > 1};
    const auto slice = [&](double time, const BoxReader& read) {
        return Layer::Frame{fmt::format("day {:.4g}", time), sampled(read, grid, plane)};
    };
    for (const std::string& field : setup.output.fields) {
        Layer layer = history.frames.layer(*history.folder, field, label_of(field), 11, slice);
        if (!layer.frames.empty()) map.layers.push_back(std::move(layer));
    }
    if (!map.layers.empty())
        figures.push_back({"Slices", "Through the tumor's center. output.fields chooses the fields.", map});
}

/// The fields that the last figures show.
enum Shown { viable_shown, dead_shown, matrix_shown };
const std::vector<std::string> shown_fields{"viable", "dead", "matrix", "blood", "oxygen"};

/// The share of the cells that are tumor.
Values share_of(Values viable, const Values& dead, const Values& matrix) {
    for (std::size_t i = 0; i < viable.size(); ++i) viable[i] = (viable[i] + dead[i]) / (1 - matrix[i]);
    return viable;
}

/// Some of the scan's own voxels, labeled 1 where the tumor is mostly viable and 2 where it is mostly dead.
Values segmentation(const Box& wanted, const Scan& scan, const Domain& grid, const std::vector<BoxReader>& last) {
    const auto index_of = [&](const Int3& p) {
        return grid.placement.index(scan.placement.world({{1.0 * p[0], 1.0 * p[1], 1.0 * p[2]}}));
    };
    Values labels;
    for (Box layer = wanted; layer.first[2] < wanted.end[2]; ++layer.first[2]) {
        layer.end[2] = layer.first[2] + 1;
        // The grid has the scan's axes, so a layer of the scan lies between two of the grid's.
        const int below = static_cast<int>(std::clamp(index_of(layer.first)[2], 0.0, grid.lengths[2] - 2.0));
        const Box around{{0, 0, below}, {grid.lengths[0], grid.lengths[1], below + 2}};
        Scan viable{{around.end[0], around.end[1], 2}, {}, last[viable_shown](around)};
        const Scan dead{viable.cells, {}, last[dead_shown](around)};
        const Scan share{viable.cells, {}, share_of(viable.values, dead.values, last[matrix_shown](around))};
        layer.each([&](const Int3& p) {
            Vec3 index = index_of(p);
            const bool inside = Box{{}, {grid.lengths[0], grid.lengths[1], grid.lengths[2]}}.covers(index);
            index[2] -= below;
            labels.push_back(!inside || share.sample(index) < 0.5         ? 0.0F
                             : viable.sample(index) >= dead.sample(index) ? 1.0F
                                                                          : 2.0F);
        });
    }
    return labels;
}

Figure profiles(const TumorCase& setup, const std::vector<BoxReader>& last, double now) {
    Plot plot{{"Distance from the center (mm)"}, {"Fraction, or share of the normal level"}, {}};
    for (std::size_t i = 0; i < last.size(); ++i) {
        Curve& curve =
            plot.curves.emplace_back(radial_profile(last[i], setup.picture.grid, setup.start_state.center()));
        curve.name = field_kind(shown_fields[i]).label;
        if (shown_fields[i] != "oxygen") continue;
        curve.name += ", relative to blood";
        for (double& y : curve.y) y /= setup.constants.oxygen.pressure_per_level * setup.constants.oxygen.blood_level;
    }
    return {"Radial profiles", fmt::format("Means over shells, on day {:.4g}.", now), plot};
}

void add_surface(const Domain& grid, const std::vector<BoxReader>& last, double now, std::vector<Figure>& figures) {
    constexpr int most = 80;
    const std::array axes{Samples(grid, 0, most), Samples(grid, 1, most), Samples(grid, 2, most)};
    std::vector<Values> fields(last.size());
    for (std::size_t i = 0; i < last.size(); ++i) fields[i] = sampled(last[i], grid, axes);
    auto [scene, weights] = surface(share_of(fields[viable_shown], fields[dead_shown], fields[matrix_shown]), axes);
    if (scene.triangles.empty()) return;
    for (std::size_t field = fields.size(); field-- > 0;) {
        Values values(weights.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (const auto& [sample, weight] : weights[i])
                values[i] += static_cast<float>(weight * fields[field][sample]);
        }
        scene.layers.push_back({label_of(shown_fields[field]), {{fmt::format("day {:.4g}", now), values}}});
    }
    figures.push_back({"Surface", "Where half the cells are tumor.", scene});
}

}  // namespace

void report(const TumorCase& setup, Simulation& simulation, const History& history, const Communicator& ranks,
            Outcome& outcome) {
    const Domain& grid = setup.picture.grid;
    const double now = simulation.time();
    for (const auto& [name, value] : simulation.observe()) outcome.results[name] = value;
    outcome.results["time"] = now;
    const auto result = [&](const char* name) { return outcome.results[name].get<double>(); };
    const auto write = [&](const std::string& name, const Int3& cells, const Placement& placement,
                           const BoxReader& read) {
        history.folder->publish(name + ".nii.gz",
                                [&](const std::filesystem::path& file) { write_nifti(file, cells, placement, read); });
    };
    for (const std::string& name : *setup.output.nifti ? setup.output.fields : std::vector<std::string>()) {
        on_root_reading(ranks, simulation.fields({name}), [&](const std::vector<BoxReader>& field) {
            write(name, grid.cells(), grid.placement, field[0]);
        });
    }

    on_root_reading(ranks, simulation.fields(shown_fields), [&](const std::vector<BoxReader>& last) {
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
        outcome.figures.push_back(profiles(setup, last, now));
        if (grid.dimensions() < 3) return;
        add_surface(grid, last, now, outcome.figures);
        if (const std::optional<Scan>& scan = setup.start_state.scan(); scan && *setup.output.nifti) {
            write("segmentation", scan->cells, scan->placement,
                  [&](const Box& slab) { return segmentation(slab, *scan, grid, last); });
        }
    });
}

}  // namespace vivace::tumor
