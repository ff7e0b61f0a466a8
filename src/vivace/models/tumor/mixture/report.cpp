#include "vivace/models/tumor/mixture/report.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/tumor/equations/fields.hpp"
#include "vivace/models/tumor/output/outline.hpp"
#include "vivace/models/tumor/output/views.hpp"

namespace vivace::tumor {
namespace {

using Values = std::vector<float>;

std::string label_of(const std::string& field) {
    const FieldKind& kind = field_kind(field);
    return with_unit(kind.label, kind.unit);
}

/// One mark for each time at which something is given. Only the first of a kind is labeled, so that none overlap.
std::vector<Plot::Mark> dose_marks(const MixtureCase& setup, double now) {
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
    for (const RadiationFraction& fraction : setup.fractions)
        mark(fraction.time, "radiation", &fraction == setup.fractions.data());
    for (const Blockade& blockade : setup.blockades) mark(blockade.start, "blockade", true);
    return marks;
}

void add_courses(const MixtureCase& setup, const Series& series, double now, std::vector<Figure>& figures) {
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
    Plot levels{days, {"Plasma level (µM)"}, {}};
    for (const Drug& drug : setup.drugs) {
        Curve& level = levels.curves.emplace_back(Curve{drug.name, {}, {}});
        for (const Drug::Sample& sample : drug.course(now)) {
            level.x.push_back(sample.time);
            level.y.push_back(sample.concentration);
        }
    }
    figures.push_back({"Drugs", "In the plasma, or in the medium.", levels});
}

void add_slices(const MixtureCase& setup, const History& history, std::vector<Figure>& figures) {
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

BoxReader share_in(const std::vector<BoxReader>& last) {
    return share_reader(last[viable_shown], last[dead_shown], last[matrix_shown]);
}

/// The tumor on a scan's own voxels.
class Segmentation {
public:
    Segmentation(const Image& scan, const Domain& grid, const std::vector<BoxReader>& last)
        : scan_(scan),
          share_{grid.box(), grid.placement, share_in(last)},
          viable_{grid.box(), grid.placement, last[viable_shown]},
          dead_{grid.box(), grid.placement, last[dead_shown]},
          outline_(outline_on(scan.placement, share_)) {}

    /// 1 where the tumor is mostly viable, and 2 where it is mostly dead.
    Values operator()(const Box& wanted) const {
        const Box box = wanted.intersection(outline_.reach);
        Values labels(wanted.size());
        const Values share = share_.on(scan_.placement, box);
        const Values viable = viable_.on(scan_.placement, box);
        const Values dead = dead_.on(scan_.placement, box);
        box.each([&](const Int3& p) {
            const std::size_t i = box.number(p);
            if (share[i] > outline_.level) labels[wanted.number(p)] = viable[i] >= dead[i] ? 1 : 2;
        });
        return labels;
    }

    /// Of the tumor's voxels.
    double share_beyond_scan() const {
        double beyond = 0;
        double all = 0;
        for (const Box& slab : slabs_of(outline_.reach)) {
            const Values share = share_.on(scan_.placement, slab);
            slab.each([&](const Int3& p) {
                if (share[slab.number(p)] <= outline_.level) return;
                ++all;
                if (!scan_.box().contains(p)) ++beyond;
            });
        }
        return beyond / std::max(all, 1.0);
    }

private:
    const Image& scan_;
    PlacedField share_, viable_, dead_;
    Outline outline_;
};

Figure profiles(const MixtureCase& setup, const std::vector<BoxReader>& last, double now) {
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

void add_surface(const Domain& grid, const std::vector<BoxReader>& last, double level, double now,
                 std::vector<Figure>& figures) {
    constexpr int most = 80;
    const std::array axes{Samples(grid, 0, most), Samples(grid, 1, most), Samples(grid, 2, most)};
    std::vector<Values> fields(last.size());
    for (std::size_t i = 0; i < last.size(); ++i) fields[i] = sampled(last[i], grid, axes);
    auto [scene, weights] = surface(sampled(share_in(last), grid, axes), level, axes);
    if (scene.triangles.empty()) return;
    for (std::size_t field = fields.size(); field-- > 0;) {
        Values values(weights.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (const auto& [sample, weight] : weights[i])
                values[i] += static_cast<float>(weight * fields[field][sample]);
        }
        scene.layers.push_back({label_of(shown_fields[field]), {{fmt::format("day {:.4g}", now), values}}});
    }
    figures.push_back({"Surface", "The outline that encloses the tumor's volume.", scene});
}

}  // namespace

void report(const MixtureCase& setup, Simulation& simulation, double outline_level, const History& history,
            const Context& context, Outcome& outcome) {
    const Domain& grid = setup.picture.grid;
    const Communicator& ranks = context.ranks;
    const double now = simulation.time();
    for (const auto& [name, value] : simulation.observe()) outcome.results[name] = value;
    outcome.results["time"] = now;
    const auto result = [&](const char* name) { return outcome.results[name].get<double>(); };
    const std::string unit = grid.volume_unit();
    outcome.answer = fmt::format(
        "On day {:.4g} the tumor has {:.5g} {} of viable cells, from {:.5g} at the start, and {:.5g} {} of dead "
        "ones.",
        now, result("viable"), unit, history.series.column("viable").at(0), result("dead"), unit);
    if (!setup.resolves_rim()) {
        outcome.answer += fmt::format(
            " This is only qualitative, since the grid and the edge do not resolve the viable rim of {:.2g} mm.",
            setup.rim_depth());
    }
    outcome.facts = {{"Viable", fmt::format("{:.5g} {}", result("viable"), unit)},
                     {"Dead", fmt::format("{:.5g} {}", result("dead"), unit)},
                     {"Radius along x", fmt::format("{:.3g} mm", result("radius_axis"))},
                     {"Lowest oxygen", fmt::format("{:.3g} mmHg", result("oxygen_min"))},
                     {"Lowest pH", fmt::format("{:.2f}", result("ph_min"))},
                     {"Mass ledger error", fmt::format("{:.1e}", result("ledger_error"))}};
    if (!history.has_folder) return;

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
        add_courses(setup, history.series, now, outcome.figures);
        add_slices(setup, history, outcome.figures);
        outcome.figures.push_back(profiles(setup, last, now));
        if (grid.dimensions() < 3) return;
        add_surface(grid, last, outline_level, now, outcome.figures);
        if (const std::optional<Image>& scan = setup.start_state.scan(); scan && *setup.output.nifti) {
            const Segmentation segmentation(*scan, grid, last);
            write("segmentation", scan->cells, scan->placement, segmentation);
            if (segmentation.share_beyond_scan() > 0.01) {
                context.log.warn(
                    "the tumor has grown beyond the scan's box, where segmentation.nii.gz cuts it off. The other "
                    "results hold all of it. Pad the scan to outline it whole.");
            }
        }
    });
}

}  // namespace vivace::tumor
