#include "vivace/models/receptors/analyze/analysis.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/receptors/output/figures.hpp"

namespace vivace::receptors {
namespace {

class Analysis final : public Task {
public:
    Analysis(const AnalyzeParameters& parameters, const AnalyzeInputs& inputs)
        : parameters_(parameters), inputs_(inputs), sample_(inputs.sample) {}

    std::string item_name() const override { return "tables"; }
    std::size_t items() const override { return 1; }

    Results run(std::size_t /*first*/, std::size_t /*end*/, const Results& /*done*/, const Context& context) override {
        const auto ripley_of = [&](const Sample& sample) {
            return ripley(inputs_.window, sample.points, parameters_.spatial.around.empty() ? nullptr : &sample.centers,
                          parameters_.spatial.radii, sample.shape, context.device.host());
        };
        const Ripley found = ripley_of(sample_);
        Json result{{"radii", parameters_.spatial.radii}, {"k", found.k}, {"h", found.h}, {"g", found.g}};
        if (inputs_.other) result["other_window"] = {{"area", inputs_.other->area}, {"h", ripley_of(*inputs_.other).h}};
        return Results(1, result);
    }

    void conclude(const Results& done, Outcome& outcome) override {
        const MeasuredPoints& measured = inputs_.table.points();
        const std::vector<double>& radii = parameters_.spatial.radii;
        const std::vector<double> h = done[0]["h"];
        const std::vector<double> g = done[0]["g"];
        const double density = static_cast<double>(sample_.points.size()) / sample_.area;
        outcome.results = {{"rows", measured.rows},
                           {"in_window", measured.in_window},
                           {"after_merging", measured.dots.size()},
                           {"outside_outline", sample_.outside},
                           {"points", sample_.points.size()},
                           {"window", inputs_.window.size},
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
        if (inputs_.other && done[0].contains("other_window"))
            outcome.answer += doubt(done[0]["other_window"]["h"][peak]);
        outcome.facts = {{"Points", std::to_string(sample_.points.size())},
                         {"Density", fmt::format("{:.4g} per µm²", density)},
                         {"Window", fmt::format("{:.4g} µm², {}", sample_.area,
                                                measured.shape  ? "as given"
                                                : sample_.shape ? "the points' outline"
                                                                : "a rectangle")}};
        if (measured.median_precision)
            outcome.facts.push_back({"Median precision", fmt::format("{:.3g} nm", *measured.median_precision)});
        const bool unmerged = parameters_.table.merge == 0;
        outcome.figures = spatial_figures(
            {{"", radii, h}}, {{"", radii, g}},
            unmerged ? " A molecule that blinks looks like a cluster; points.merge joins its blinks." : "");
        outcome.figures.push_back(map());
    }

private:
    std::string doubt(double other_h) const {
        const bool as_cells = sample_.area < inputs_.other->area;
        return fmt::format(
            " The points lie in groups that could be cells or clusters. They were taken for {}, in a window of {:.4g} "
            "µm²; as {}, in {:.4g} µm², they give an H of {:.4g} nm there. To decide, give {}.",
            as_cells ? "cells" : "clusters", sample_.area, as_cells ? "clusters" : "cells", inputs_.other->area,
            other_h, as_cells ? "outline = false" : "the cells as points.polygons or points.mask");
    }

    Figure map() const {
        const std::size_t stride = (sample_.points.size() + sample_.centers.size()) / 8000 + 1;
        Plot plot{{"x (nm)"}, {"y (nm)"}, {}, {}, true};
        for (const auto& [name, points] : {std::pair{"counted", &sample_.points}, {"centers", &sample_.centers}}) {
            Curve& curve =
                plot.curves.emplace_back(Curve{sample_.centers.empty() ? "" : name, {}, {}, Curve::Style::points});
            for (std::size_t i = 0; i < points->size(); i += stride) add_point(curve, (*points)[i]);
        }
        if (sample_.shape) {
            if (sample_.centers.empty()) plot.curves.front().name = "points";
            Curve& edge = plot.curves.emplace_back(Curve{"the window's edge", {}, {}, Curve::Style::points});
            for (const Vec2& point : sample_.shape->edge(600)) add_point(edge, point);
        }
        return {
            "The points",
            fmt::format("From the window's corner{}.", stride > 1 ? fmt::format("; one in {} is drawn", stride) : ""),
            plot};
    }

    const AnalyzeParameters& parameters_;
    const AnalyzeInputs& inputs_;
    const Sample& sample_;
};

}  // namespace

std::unique_ptr<Task> make_analysis(const AnalyzeParameters& parameters, const AnalyzeInputs& inputs) {
    return std::make_unique<Analysis>(parameters, inputs);
}

}  // namespace vivace::receptors
