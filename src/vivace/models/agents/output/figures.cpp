#include "vivace/models/agents/output/figures.hpp"

#include <fmt/format.h>

#include <numeric>

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/agents/output/snapshots.hpp"

namespace vivace::agents {
namespace {

class Figures {
public:
    Figures(const CompiledModel& model, const Measurements& measurements, const History& history, Outcome& outcome)
        : model_(model),
          measurements_(measurements),
          history_(history),
          outcome_(outcome),
          shown_(measurements.time),
          time_axis_{"Time (" + shown_.unit + ")"},
          minutes_(history.series.column("time")),
          times_(minutes_) {
        for (double& time : times_) time /= shown_.minutes;
    }

    void add_all() {
        add_growth();
        if (history_.has_folder) add_section();
        add_radii();
        add_profile();
        if (history_.has_folder) add_substances();
        add_timing();
    }

private:
    bool has_replicas() const { return model_.parameters->replicas > 1; }
    std::string of_first() const { return has_replicas() ? " Of the first replica." : ""; }
    double result(const char* name) const { return outcome_.results[name]; }
    bool has_one_type() const { return model_.types.size() == 1; }
    static std::string label_of(const CompiledSubstance& substance) {
        return with_unit(substance.name, substance.keys.unit);
    }

    Curve course(const std::string& name, const std::string& column) const {
        return {name, times_, history_.series.column(column)};
    }

    void add_unless_zero(Plot& plot, const std::string& name, const std::string& column,
                         Curve::Style style = Curve::Style::dashes) const {
        if (std::ranges::count(history_.series.columns, column) == 0) return;  // in a run of an earlier release
        Curve curve = course(name, column);
        curve.style = style;
        if (std::ranges::any_of(curve.y, [](double value) { return value > 0; }))
            plot.curves.push_back(std::move(curve));
    }

    void add_growth() {
        Plot counts{time_axis_, {"Cells"}, {}};
        for (const std::string& type : model_.vocabulary.types()) {
            Curve& curve = counts.curves.emplace_back(course(type, "types." + type + ".live"));
            if (!has_replicas()) continue;
            const std::vector<double> sd = history_.series.column("types." + type + ".live_sd");
            for (std::size_t i = 0; i < sd.size(); ++i) {
                curve.low.push_back(curve.y[i] - sd[i]);
                curve.high.push_back(curve.y[i] + sd[i]);
            }
        }
        add_unless_zero(counts, "apoptotic", "apoptotic");
        add_unless_zero(counts, "necrotic", "necrotic");
        const std::string bands = has_replicas() ? " Means of the replicas; the bands are one standard deviation." : "";
        outcome_.figures.push_back(
            {"Growth", "Live cells by type, and dead ones that are not yet removed." + bands, counts});
    }

    void add_radii() {
        Plot radii{time_axis_, {"Radius (µm)"}, {}};
        for (const std::string& type : model_.vocabulary.types()) {
            const std::string label = has_one_type() ? "" : type + ": ";
            const std::string path = has_one_type() ? "" : "types." + type + ".";
            add_unless_zero(radii, label + "outer", path + "outer_radius", Curve::Style::line);
            add_unless_zero(radii, label + "arrested", path + "arrested_radius");
            add_unless_zero(radii, label + "necrotic", path + "necrotic_radius");
        }
        outcome_.figures.push_back({"Radii",
                                    "Of a ball with each type's radius of gyration, and of the cores in which most "
                                    "cells are arrested or necrotic.",
                                    radii});
    }

    void add_section() {
        Section section{{"x (µm)"},
                        {"y (µm)"},
                        {},
                        model_.vocabulary.types(),
                        {{"Type", {}}, {"Pressure", {}}, {"Volume (µm³)", {}}}};
        const auto types = static_cast<float>(section.groups.size());
        if (result("deaths") > 0 || result("cells") > result("live"))
            section.groups.insert(section.groups.end(), {"apoptotic", "necrotic"});
        for (const std::size_t output : evenly_spread(times_.size(), 12)) {
            CrossSection cross_section = read_section(*history_.folder, output);
            for (std::size_t i = 0; i < cross_section.type.size(); ++i) {
                if (cross_section.phase[i] >= float{apoptotic})
                    cross_section.type[i] = types + (cross_section.phase[i] >= float{swelling} ? 1.0F : 0.0F);
            }
            section.frames.push_back({cross_section.x, cross_section.y, cross_section.radius});
            auto layer = section.layers.begin();
            for (const auto* values : {&cross_section.type, &cross_section.pressure, &cross_section.volume})
                (layer++)->frames.push_back({shown_.text(minutes_[output], 4), *values});
        }
        const char* what =
            model_.space.dimensions == 3 ? "The cells that a plane through the centroid cuts" : "The cells";
        outcome_.figures.push_back(
            {"The tissue", fmt::format("{}; of more than 5,000, a sample in larger discs.{}", what, of_first()),
             section});
    }

    void add_profile() {
        const Profile& profile = measurements_.first.profile;
        const std::string now = shown_.text(measurements_.time, 6);
        const Axis distance{"Distance from the centroid (µm)"};
        const std::vector<double> radii = std::get<Series>(outcome_.tables.at("profile.csv")).column("radius");
        Plot shares{
            distance,
            {"Share of the cells"},
            {{"other live", radii, {}}, {"arrested", radii, {}}, {"apoptotic", radii, {}}, {"necrotic", radii, {}}}};
        for (const auto& counts : profile.cells) {
            for (int kind = 0; kind < Profile::counts; ++kind)
                shares.curves[kind].y.push_back((counts[kind] - (kind + 1 < Profile::counts ? counts[kind + 1] : 0)) /
                                                counts[Profile::all]);
        }
        outcome_.figures.push_back({"Radial profile", fmt::format("At {}.{}", now, of_first()), shares});
        if (model_.substances.empty()) return;
        Plot levels{distance, {model_.substances.size() == 1 ? label_of(model_.substances[0]) : "Level"}, {}};
        for (std::size_t i = 0; i < model_.substances.size(); ++i)
            levels.curves.push_back({label_of(model_.substances[i]), radii, profile.levels[i]});
        outcome_.figures.push_back({"Radial profile of the substances",
                                    fmt::format("The mean level at the cells, at {}.{}", now, of_first()), levels});
    }

    void add_substances() {
        const Space& space = model_.space;
        const int stride = (std::max(space.voxels[0], space.voxels[1]) + 99) / 100;
        const int layer = space.voxel_at(measurements_.first.centroid)[2];
        Heatmap map{{"x (µm)"}, {"y (µm)"}, {}, {}, {}};
        std::array<std::vector<int>, 3> shown{{{}, {}, {layer}}};
        for (const int axis : {0, 1}) {
            for (int i = 0; i < space.voxels[axis]; i += stride) {
                shown[axis].push_back(i);
                (axis == 0 ? map.xs : map.ys).push_back(space.low[axis] + (i + 0.5) * space.voxel);
            }
        }
        const auto slice = [&](double time, const BoxReader& read) {
            return Layer::Frame{shown_.text(time, 4), thinned(read, {{}, space.voxels}, shown)};
        };
        for (const CompiledSubstance& substance : model_.substances) {
            Layer frames = history_.frames.layer(*history_.folder, substance.name, label_of(substance), 12, slice);
            if (!frames.frames.empty()) map.layers.push_back(std::move(frames));
        }
        if (!map.layers.empty())
            outcome_.figures.push_back({"Substances", "In the plane of the centroid." + of_first(), map});
        Plot courses{time_axis_, {model_.substances.size() == 1 ? label_of(model_.substances[0]) : "Level"}, {}};
        for (const CompiledSubstance& substance : model_.substances) {
            const std::string column = "substances." + substance.name;
            Curve& curve = courses.curves.emplace_back(course(label_of(substance), column + ".mean"));
            curve.low = history_.series.column(column + ".min");
            curve.high = history_.series.column(column + ".max");
        }
        if (!courses.curves.empty())
            outcome_.figures.push_back({"Substances over time",
                                        "The mean over the domain, between its lowest and its highest level.",
                                        courses});
    }

    void add_timing() {
        const auto& seconds = measurements_.timing.seconds;
        const double total = std::max(std::accumulate(seconds.begin(), seconds.end(), 0.0), 1e-9);
        Table table{{"Part of a step", "Seconds", "Share"}, {}};

        for (int part = 0; part < Timing::parts; ++part) {
            table.rows.push_back({Timing::names[part], fmt::format("{:.3g}", seconds[part]),
                                  fmt::format("{:.0f}%", 100 * seconds[part] / total)});
        }
        outcome_.figures.push_back(
            {"Where the time went",
             "Summed over the ranks and replicas, since the run was last started, resumed or changed.", table});
    }

    const CompiledModel& model_;
    const Measurements& measurements_;
    const History& history_;
    Outcome& outcome_;
    ShownTime shown_;
    Axis time_axis_;
    std::vector<double> minutes_, times_;  // of the outputs; the second as they are shown
};

}  // namespace

void add_figures(const CompiledModel& model, const Measurements& measurements, const History& history,
                 Outcome& outcome) {
    Figures(model, measurements, history, outcome).add_all();
}

}  // namespace vivace::agents
