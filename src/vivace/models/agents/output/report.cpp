#include "vivace/models/agents/output/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/agents/output/snapshots.hpp"

namespace vivace::agents {
namespace {

class Report {
public:
    Report(const AgentsCase& setup, const Measurements& measurements, const History& history, Outcome& outcome)
        : setup_(setup),
          model_(setup.compiled),
          measurements_(measurements),
          history_(history),
          outcome_(outcome),
          times_(history.series.column("time")) {
        const bool in_hours = measurements.time >= 360;
        time_axis_ = {in_hours ? "Time (h)" : "Time (min)"};
        for (double& time : times_) time /= in_hours ? 60 : 1;
        time_unit_ = in_hours ? "h" : "min";
        now_ = fmt::format("{:.6g} {}", measurements.time / (in_hours ? 60 : 1), time_unit_);
    }

    void write() {
        add_results();
        add_answer();
        add_growth();
        if (history_.has_folder) add_cut();
        add_profile();
        if (history_.has_folder) add_substances();
        add_timing();
    }

private:
    std::string of_first() const { return setup_.replicas > 1 ? " Of the first replica." : ""; }
    double result(const char* name) const { return outcome_.results[name]; }
    double result_of(const std::string& type, const char* name) const { return outcome_.results["types"][type][name]; }
    bool has_one_type() const { return model_.types.size() == 1; }
    static std::string label_of(const CompiledSubstance& substance) {
        return with_unit(substance.name, substance.keys.unit);
    }

    void add_results() {
        const auto put = [](Json* place, const std::vector<std::string>& path, const Json& value) {
            for (const std::string& key : path) place = &(*place)[key];
            *place = value;
        };
        Json sd;
        Series replicas{{"replica"}, measurements_.of_replicas};
        for (std::size_t i = 0; i < measurements_.mean.size(); ++i) {
            const Observables::Reading& reading = measurements_.mean[i];
            const bool is_whole = reading.is_count && reading.value == std::round(reading.value);
            put(&outcome_.results, reading.path, is_whole ? Json(std::llround(reading.value)) : Json(reading.value));
            put(&sd, reading.path, measurements_.sd[i]);
            replicas.columns.push_back(column_of(reading));
        }
        outcome_.results["seed"] = setup_.seed;
        if (setup_.replicas == 1) return;
        outcome_.results["sd"] = sd;
        double number = 0;
        for (std::vector<double>& row : replicas.rows) row.insert(row.begin(), number++);
        outcome_.tables["replicas.csv"] = std::move(replicas);
    }

    void add_answer() {
        const auto count = [&](const char* name) { return fmt::format("{:.0f}", result(name)); };
        outcome_.answer = fmt::format(
            "After {} there are {} live cells{}, from {:.0f} at the start, and {:.0f} dead ones.", now_, count("live"),
            setup_.replicas > 1 ? fmt::format(" (mean of {} replicas, SD {:.0f})", setup_.replicas,
                                              outcome_.results["sd"]["live"].get<double>())
                                : "",
            history_.series.column("live").front(), result("cells") - result("live"));
        const std::string cored = std::ranges::max(
            model_.vocabulary.types(), {}, [&](const std::string& type) { return result_of(type, "necrotic_radius"); });
        if (result_of(cored, "necrotic_radius") > 0) {
            outcome_.answer += fmt::format(" The necrotic core reaches {:.0f} µm of the {}'s {:.0f}.",
                                           result_of(cored, "necrotic_radius"), has_one_type() ? "tissue" : cored,
                                           result_of(cored, "outer_radius"));
        }
        outcome_.facts = {{"Live cells", count("live")}, {"Births", count("births")}, {"Deaths", count("deaths")}};
        if (result("eaten") > 0) outcome_.facts.push_back({"Eaten", count("eaten")});
        if (result("absorbed") > 0) outcome_.facts.push_back({"Lost at the bounds", count("absorbed")});
        outcome_.facts.push_back({"Radius of gyration", fmt::format("{:.4g} µm", result("radius_of_gyration"))});
        if (model_.substances.empty()) return;
        const CompiledSubstance& substance = model_.substances[0];
        const double least = outcome_.results["substances"][substance.name]["min"];
        outcome_.facts.push_back({"Lowest " + substance.name, fmt::format("{:.4g} {}", least, substance.keys.unit)});
    }

    Curve course(const std::string& name, const std::string& column) const {
        return {name, times_, history_.series.column(column)};
    }

    void add_growth() {
        Plot counts{time_axis_, {"Cells"}, {}};
        for (const std::string& type : model_.vocabulary.types()) {
            Curve& curve = counts.curves.emplace_back(course(type, "types." + type + ".live"));
            if (setup_.replicas == 1) continue;
            const std::vector<double> sd = history_.series.column("types." + type + ".live_sd");
            for (std::size_t i = 0; i < sd.size(); ++i)
                curve.low.push_back(curve.y[i] - sd[i]), curve.high.push_back(curve.y[i] + sd[i]);
        }
        const auto add_unless_zero = [&](Plot& plot, const std::string& name, const std::string& column,
                                         Curve::Style style = Curve::Style::dashes) {
            if (std::ranges::count(history_.series.columns, column) == 0) return;  // in a run of an earlier release
            Curve curve = course(name, column);
            curve.style = style;
            if (std::ranges::any_of(curve.y, [](double value) { return value > 0; }))
                plot.curves.push_back(std::move(curve));
        };
        add_unless_zero(counts, "apoptotic", "apoptotic");
        add_unless_zero(counts, "necrotic", "necrotic");
        const std::string bands =
            setup_.replicas > 1 ? " Means of the replicas; the bands are one standard deviation." : "";
        outcome_.figures.push_back(
            {"Growth", "Live cells by type, and dead ones that are not yet removed." + bands, counts});
        radii_ = {time_axis_, {"Radius (µm)"}, {}};
        for (const std::string& type : model_.vocabulary.types()) {
            const std::string label = has_one_type() ? "" : type + ": ";
            const std::string path = has_one_type() ? "" : "types." + type + ".";
            add_unless_zero(radii_, label + "outer", path + "outer_radius", Curve::Style::line);
            add_unless_zero(radii_, label + "arrested", path + "arrested_radius");
            add_unless_zero(radii_, label + "necrotic", path + "necrotic_radius");
        }
    }

    std::string time_label(double time) const { return fmt::format("{:.4g} {}", time, time_unit_); }

    void add_cut() {
        Section section{{"x (µm)"},
                        {"y (µm)"},
                        {},
                        model_.vocabulary.types(),
                        {{"Type", {}}, {"Pressure", {}}, {"Volume (µm³)", {}}}};
        const auto types = static_cast<float>(section.groups.size());
        if (result("deaths") > 0 || result("cells") > result("live"))
            section.groups.insert(section.groups.end(), {"apoptotic", "necrotic"});
        for (const std::size_t output : evenly_spread(times_.size(), 12)) {
            CrossSection cut = read_section(*history_.folder, output);
            for (std::size_t i = 0; i < cut.type.size(); ++i) {
                if (cut.phase[i] >= float{apoptotic})
                    cut.type[i] = types + (cut.phase[i] >= float{swelling} ? 1.0F : 0.0F);
            }
            section.frames.push_back({cut.x, cut.y, cut.radius});
            auto layer = section.layers.begin();
            for (const auto* values : {&cut.type, &cut.pressure, &cut.volume})
                (layer++)->frames.push_back({time_label(times_[output]), *values});
        }
        const char* what =
            model_.space.dimensions == 3 ? "The cells that a plane through the centroid cuts" : "The cells";
        outcome_.figures.push_back(
            {"The tissue", fmt::format("{}; of more than 5,000, a sample in larger discs.{}", what, of_first()),
             section});
    }

    void add_profile() {
        const Profile& profile = measurements_.first.profile;
        Series table{{"radius", "cells", "arrested_or_dead", "dead", "necrotic"}, {}};
        for (const CompiledSubstance& substance : model_.substances)
            table.columns.push_back("substances." + substance.name);
        for (std::size_t shell = 0; shell < profile.cells.size(); ++shell) {
            std::vector<double>& row = table.rows.emplace_back(1, (static_cast<double>(shell) + 0.5) * profile.width);
            row.insert(row.end(), profile.cells[shell].begin(), profile.cells[shell].end());
            for (const std::vector<double>& levels : profile.levels) row.push_back(levels[shell]);
        }
        outcome_.tables["profile.csv"] = table;
        outcome_.figures.push_back({"Radii",
                                    "Of a ball with each type's radius of gyration, and of the cores in which most "
                                    "cells are arrested or necrotic.",
                                    radii_});

        const Axis distance{"Distance from the centroid (µm)"};
        const std::vector<double> radii = table.column("radius");
        Plot shares{
            distance,
            {"Share of the cells"},
            {{"other live", radii, {}}, {"arrested", radii, {}}, {"apoptotic", radii, {}}, {"necrotic", radii, {}}}};
        for (const auto& counts : profile.cells) {
            for (int kind = 0; kind < Profile::counts; ++kind)
                shares.curves[kind].y.push_back((counts[kind] - (kind + 1 < Profile::counts ? counts[kind + 1] : 0)) /
                                                counts[Profile::all]);
        }
        outcome_.figures.push_back({"Radial profile", fmt::format("At {}.{}", now_, of_first()), shares});
        if (model_.substances.empty()) return;
        Plot levels{distance, {model_.substances.size() == 1 ? label_of(model_.substances[0]) : "Level"}, {}};
        for (std::size_t i = 0; i < model_.substances.size(); ++i)
            levels.curves.push_back({label_of(model_.substances[i]), radii, profile.levels[i]});
        outcome_.figures.push_back({"Radial profile of the substances",
                                    fmt::format("The mean level at the cells, at {}.{}", now_, of_first()), levels});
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
            return Layer::Frame{time_label(time / (time_unit_ == "h" ? 60 : 1)),
                                thinned(read, {{}, space.voxels}, shown)};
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
        std::string text = "part,seconds\n";
        for (int part = 0; part < Timing::parts; ++part) {
            table.rows.push_back({Timing::names[part], fmt::format("{:.3g}", seconds[part]),
                                  fmt::format("{:.0f}%", 100 * seconds[part] / total)});
            text += fmt::format("{},{:.6g}\n", Timing::names[part], seconds[part]);
        }
        outcome_.tables["timing.csv"] = text;
        outcome_.figures.push_back({"Where the time went",
                                    "Summed over the ranks and replicas, since the run was last started or resumed.",
                                    table});
    }

    const AgentsCase& setup_;
    const CompiledModel& model_;
    const Measurements& measurements_;
    const History& history_;
    Outcome& outcome_;
    std::vector<double> times_;
    Axis time_axis_;
    std::string time_unit_, now_;
    Plot radii_;
};

}  // namespace

std::string column_of(const Observables::Reading& reading) { return fmt::format("{}", fmt::join(reading.path, ".")); }

void report(const AgentsCase& setup, const Measurements& measurements, const History& history, Outcome& outcome) {
    Report(setup, measurements, history, outcome).write();
}

}  // namespace vivace::agents
