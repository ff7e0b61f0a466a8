// The task `analyze`: the spatial statistics of a measured table.

#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/run/task.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/receptors/analyze/case.hpp"
#include "vivace/models/receptors/output/figures.hpp"
#include "vivace/models/receptors/output/units.hpp"
#include "vivace/models/receptors/points/measured.hpp"
#include "vivace/models/receptors/points/spatial.hpp"

namespace vivace::receptors {
namespace {

/// A window, and the chosen points in it.
struct Sample {
    std::optional<Window> shape;  ///< unless it is the whole rectangle
    std::vector<Vec2> points, centers;
    std::size_t outside = 0;  ///< dots beyond an outline
    double area = 0;          ///< in µm²
};

struct AnalyzeCase final : Case {
    MeasuredKeys table;
    Boundary boundary = Boundary::reflecting;
    bool outline = true;
    SpatialKeys spatial;
    Output output;

    MeasuredPoints measured;
    Membrane window;
    Sample sample;
    std::optional<Sample> other;  ///< where the points' groups could be cells as well as clusters

    void declare(Keys& keys) override {
        keys.add("points", table, "The measurement.").required();
        keys.add("boundary", boundary, "Whether the window wraps round, as a simulation's may.")
            .choices({"periodic", "edges"});
        keys.add("outline", outline,
                 "Where no part of the table is chosen: whether the window is the outline that the points fill, or "
                 "their bounding box.");
        keys.add("spatial", spatial, "What is counted, and how far.");
        keys.add("output", output, "What is written, and when.");
    }
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    bool gains_from_gpu() const override { return false; }

    /// Version 0.1 knew only the bounding box.
    void migrate_stored(Json& stored) const override {
        if (stored.contains("points")) MeasuredKeys::migrate_stored(stored["points"]);
        if (!stored.contains("outline")) stored["outline"] = false;
    }

    Sample sample_in(const std::optional<Window>& found) const {
        Sample taken;
        taken.shape = found ? found : measured.shape;
        taken.area = 1e-6 * (taken.shape ? taken.shape->area() : window.area());
        for (const MeasuredPoints::Point& dot : measured.dots) {
            if (found && !found->contains(dot)) {
                ++taken.outside;
                continue;
            }
            if (spatial.is_counted(dot.channel)) taken.points.push_back(dot);
            if (spatial.is_center(dot.channel)) taken.centers.push_back(dot);
        }
        return taken;
    }

    Plan prepare(const Context& context, Problems& problems) override {
        measured = table.read(context.log, true);
        window = {*measured.window, boundary};
        if (window.area() == 0) problems.add("points.file", "has its points on one line. Give points.window.");
        if (window.periodic() && measured.shape) problems.add("boundary", "can be periodic only for a rectangle.");
        problems.raise();
        Outline found;
        if (outline && !measured.shape && !table.part.window && !window.periodic()) {
            found = measured.outline();
        } else if (!window.periodic()) {
            measured.warn_if_unfilled(context.log, "they seem more clustered than they are.");
        }
        spatial.fill_defaults(measured.channels, window, 500, problems);
        problems.raise();
        sample = sample_in(found.window);
        other = found.is_doubtful ? std::optional(sample_in(found.other)) : std::nullopt;
        const std::vector<Vec2>& points = sample.points;
        const std::vector<Vec2>& centers = sample.centers;
        if (spatial.around.empty() ? points.size() < 2 : points.empty() || centers.empty())
            problems.add("points.file", "has no pair of the chosen points in the window, after any merging.");
        return {{{"points", std::to_string(points.size() + centers.size())}}, {}, {"spatial.csv"}, {}};
    }

    std::unique_ptr<Job> start(const Context& context) override;
};

class Analysis final : public Task {
public:
    explicit Analysis(const AnalyzeCase& parameters) : case_(parameters), sample_(parameters.sample) {}

    std::string item_name() const override { return "tables"; }
    std::size_t items() const override { return 1; }

    Results run(std::size_t /*first*/, std::size_t /*end*/, const Results& /*done*/, const Context& context) override {
        const auto ripley_of = [&](const Sample& sample) {
            return ripley(case_.window, sample.points, case_.spatial.around.empty() ? nullptr : &sample.centers,
                          case_.spatial.radii, sample.shape, context.device.host());
        };
        const Ripley found = ripley_of(sample_);
        Json result{{"radii", case_.spatial.radii}, {"k", found.k}, {"h", found.h}, {"g", found.g}};
        if (case_.other) result["other_window"] = {{"area", case_.other->area}, {"h", ripley_of(*case_.other).h}};
        return Results(1, result);
    }

    void conclude(const Results& done, Outcome& outcome) override {
        const MeasuredPoints& measured = case_.measured;
        const std::vector<double>& radii = case_.spatial.radii;
        const std::vector<double> h = done[0]["h"];
        const std::vector<double> g = done[0]["g"];
        const double density = static_cast<double>(sample_.points.size()) / sample_.area;
        outcome.results = {{"rows", measured.rows},
                           {"in_window", measured.in_window},
                           {"after_merging", measured.dots.size()},
                           {"outside_outline", sample_.outside},
                           {"points", sample_.points.size()},
                           {"window", case_.window.size},
                           {"area", sample_.area},
                           {"density", density},
                           {"median_precision", measured.median_precision.value_or(NAN)},
                           {"spatial", done[0]}};
        Series table{{"radius", "k", "h", "g"}, {}};
        for (std::size_t i = 0; i < radii.size(); ++i) table.rows.push_back({radii[i], done[0]["k"][i], h[i], g[i]});
        outcome.tables["spatial.csv"] = table;

        const auto peak = std::ranges::max_element(h) - h.begin();
        outcome.answer =
            fmt::format("Of {} points, Ripley's H is highest at {:g} nm, where it is {:.4g} nm; random points have 0.",
                        sample_.points.size(), radii[peak], h[peak]);
        if (sample_.outside > 0)
            outcome.answer += fmt::format(" Left out, as lying outside the points' outline: {}.", sample_.outside);
        if (case_.other && done[0].contains("other_window"))
            outcome.answer += doubt(done[0]["other_window"]["h"][peak]);
        outcome.facts = {{"Points", std::to_string(sample_.points.size())},
                         {"Density", fmt::format("{:.4g} per µm²", density)},
                         {"Window", fmt::format("{:.4g} µm², {}", sample_.area,
                                                measured.shape  ? "as given"
                                                : sample_.shape ? "the points' outline"
                                                                : "a rectangle")}};
        if (measured.median_precision)
            outcome.facts.push_back({"Median precision", fmt::format("{:.3g} nm", *measured.median_precision)});
        const bool unmerged = case_.table.merge == 0;
        outcome.figures = spatial_figures(
            {{"", radii, h}}, {{"", radii, g}},
            unmerged ? " A molecule that blinks looks like a cluster; points.merge joins its blinks." : "");
        outcome.figures.push_back(map());
    }

private:
    std::string doubt(double other_h) const {
        const bool as_cells = sample_.area < case_.other->area;
        return fmt::format(
            " The points lie in groups that could be cells or clusters. They were taken for {}, in a window of {:.4g} "
            "µm²; as {}, in {:.4g} µm², they give an H of {:.4g} nm there. To decide, give {}.",
            as_cells ? "cells" : "clusters", sample_.area, as_cells ? "clusters" : "cells", case_.other->area, other_h,
            as_cells ? "outline = false" : "the cells as points.polygons or points.mask");
    }

    Figure map() const {
        const std::size_t stride = (sample_.points.size() + sample_.centers.size()) / 8000 + 1;
        Plot plot{{"x (nm)"}, {"y (nm)"}, {}, {}, true};
        for (const auto& [name, points] : {std::pair{"counted", &sample_.points}, {"centers", &sample_.centers}}) {
            Curve& curve =
                plot.curves.emplace_back(Curve{sample_.centers.empty() ? "" : name, {}, {}, Curve::Style::points});
            for (std::size_t i = 0; i < points->size(); i += stride)
                curve.x.push_back((*points)[i].x), curve.y.push_back((*points)[i].y);
        }
        if (sample_.shape) {
            if (sample_.centers.empty()) plot.curves.front().name = "points";
            Curve& edge = plot.curves.emplace_back(Curve{"the window's edge", {}, {}, Curve::Style::points});
            for (const auto& [x, y] : sample_.shape->edge(600)) {
                edge.x.push_back(x);
                edge.y.push_back(y);
            }
        }
        return {
            "The points",
            fmt::format("From the window's corner{}.", stride > 1 ? fmt::format("; one in {} is drawn", stride) : ""),
            plot};
    }

    const AnalyzeCase& case_;
    const Sample& sample_;
};

std::unique_ptr<Job> AnalyzeCase::start(const Context& context) {
    return task_loop(std::make_unique<Analysis>(*this), context);
}

}  // namespace

std::unique_ptr<Case> make_analysis() { return std::make_unique<AnalyzeCase>(); }

}  // namespace vivace::receptors
