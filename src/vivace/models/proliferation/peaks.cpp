// The task `peaks`: cells by generation from a dye's peaks.

#include "vivace/device/for_each.hpp"
#include "vivace/engine/outcome.hpp"
#include "vivace/engine/results_folder.hpp"
#include "vivace/engine/task.hpp"
#include "vivace/io/csv.hpp"
#include "vivace/models/proliferation/acquisition.hpp"
#include "vivace/models/proliferation/peak_model.hpp"
#include "vivace/models/proliferation/streams.hpp"
#include "vivace/models/proliferation/tasks.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {
namespace {

struct PeaksCase final : Case {
    struct Window {
        int bins = 128;
        std::optional<double> min, max;
        void declare(Keys& keys) {
            keys.add("bins", bins, "Equal in the logarithm.").at_least(16).at_most(4096);
            keys.add("min", min, "By default below the last generation's peak.").above(0);
            keys.add("max", max, "By default three times the control's median.").above(0);
        }
    };
    struct Stimulated {
        std::optional<double> time;
        std::filesystem::path file;
        void declare(Keys& keys) {
            keys.add("time", time, "For the report.").unit("h").at_least(0);
            keys.add("file", file, "An FCS file or a histogram.").required();
        }
    };

    Acquisition acquisition;
    double background = 0;
    int generations = 7;
    int starts = 48;
    Window window;
    InitialKeys initial;
    std::vector<Stimulated> samples;
    Output output;

    double control = 0;  ///< its median; like the next two, found by prepare()
    std::vector<double> edges;
    std::vector<PeakFit> fits;

    void declare(Keys& keys) override {
        acquisition.declare(keys);
        keys.add("background", background, "The fluorescence of unstained cells.").at_least(0);
        keys.add("generations", generations, "The most divisions to look for.").at_least(1).at_most(20);
        keys.add("starts", starts, "Local searches, of which the best is kept.").at_least(1).at_most(1e4);
        keys.add("window", window, "Events outside it are left out.");
        keys.add("initial", initial, "The labeled, unstimulated control.");
        keys.add("sample", samples, "The stimulated cells. Each sample is fitted on its own.").required();
        keys.add("output", output, "What is written, and when.");
    }
    const Output& output_keys() const override { return output; }
    bool gains_from_gpu() const override { return false; }

    Plan prepare(const Context& context, Problems& problems) override {
        std::vector<Histogram> controls;
        for (const auto& file : initial.files) controls.push_back(acquisition.read(file, context.log));
        control = pooled(controls).quantile(0.5);
        if (samples.empty()) problems.add("sample", "must list at least one file.");
        if (control <= background)
            problems.add("initial", "has a median of {:.4g}, which is not above the background. Is the channel right?",
                         control);
        problems.raise();
        if (!window.min) window.min = (background + std::ldexp(control, -generations)) / 1.5;
        if (!window.max) window.max = 3 * control;
        if (*window.min >= control || *window.max <= control)
            problems.add("window", "must reach from below to above the control's median, {:.4g}.", control);
        problems.raise();
        edges = Bins(window.bins + 1, *window.min, *window.max).edges();
        for (double& edge : edges) edge = std::log10(edge);
        fits.clear();
        for (const Stimulated& sample : samples) {
            const Histogram events = acquisition.read(sample.file, context.log);
            const double inside = sum_of(fits.emplace_back(edges, events, control, background, generations).observed());
            if (inside == 0) problems.add("window", "keeps no event of {}.", sample.file.string());
            if (inside > 0 && inside < 0.95 * events.cells())
                context.log.warn("{}: {:.0f}% of the events are outside the window.", sample.file.filename().string(),
                                 100 - 100 * inside / events.cells());
        }
        return {{{"control's median", fmt::format("{:.5g}", control)}},
                {1e7, 0},
                {"generations.csv", "histograms.csv"},
                {}};
    }

    std::unique_ptr<Job> start(const Context& context) override;
};

class PeakSearch final : public Task {
public:
    PeakSearch(const PeaksCase& parameters, Log& log) : case_(parameters), log_(log) {}

    std::string item_name() const override { return "searches"; }
    std::size_t items() const override { return case_.fits.size() * case_.starts; }
    std::size_t batch_size(std::size_t /*first*/) const override { return 32; }

    Results run(std::size_t first, std::size_t end, const Results& /*done*/, const Context& context) override {
        Results results(end - first);
        parallel_for(context.device.host(), results.size(), [&](std::size_t i) {
            const auto attempt = static_cast<std::uint32_t>((first + i) % case_.starts);
            const RandomStream random(case_.seed, stream::peaks, attempt);
            const Minimum found =
                case_.fits[(first + i) / case_.starts].search(attempt > 0 ? std::optional(random) : std::nullopt);
            results[i] = {{"point", found.point}, {"deviance", found.value}};
        });
        return results;
    }

    void conclude(const Results& done, Outcome& outcome, ResultsFolder& folder) override {
        Series generations{{"sample", "generation", "center", "cells", "founders"}, {}};
        Series histograms{{"sample", "upper_edge", "observed", "model"}, {}};
        Table table{{"Index", "Formula"}, {}};
        for (std::size_t s = 0; s < case_.fits.size(); ++s) {
            const PeakFit& fit = case_.fits[s];
            const Json& best =
                *std::ranges::min_element(std::span(done).subspan(s * case_.starts, case_.starts), {},
                                          [](const Json& found) { return found["deviance"].get<double>(); });
            const Peaks peaks = fit.peaks_at(best["point"]);
            const std::string name = case_.samples[s].file.filename();
            Json results{{"deviance", best["deviance"]}, {"undivided", peaks.undivided}, {"ratio", peaks.ratio},
                         {"width", peaks.width},         {"noise", peaks.noise},         {"generations", peaks.cells}};
            table.columns.push_back(name);
            std::size_t row = 0;
            for (const auto& [key, title, formula, value] : proliferation_indices(peaks.cells)) {
                results[std::string(key)] = value;
                if (s == 0) table.rows.push_back({std::string(title), std::string(formula)});
                table.rows[row++].push_back(std::isnan(value) ? "none divided" : fmt::format("{:.4g}", value));
            }
            if (s == 0) outcome.results = results;
            outcome.results["samples"].push_back(results);
            outcome.figures.push_back(figure(fit, peaks, name));
            warn_of_doubts(best["point"], peaks, name);

            const auto sample = static_cast<double>(s);
            for (int g = 0; g <= case_.generations; ++g)
                generations.rows.push_back({sample, static_cast<double>(g), fit.center(peaks, g), peaks.cells[g],
                                            std::ldexp(peaks.cells[g], -g)});
            const std::vector<double> model = fit.expected(peaks);
            for (std::size_t b = 0; b < model.size(); ++b)
                histograms.rows.push_back({sample, std::pow(10, case_.edges[b + 1]), fit.observed()[b], model[b]});
        }
        for (const auto& row : table.rows) outcome.facts.push_back({row[0], row[2]});
        outcome.answer = fmt::format("In {}, {}% of the initial cells divided", table.columns[2], table.rows[0][2]);
        outcome.answer +=
            outcome.results["percent_divided"] > 0 ? fmt::format(", on average {} times.", table.rows[2][2]) : ".";
        outcome.figures.push_back(
            {"Indices",
             "Generation g has N cells, from c = N/2^g founders; Σ′ leaves out g = 0. The names are "
             "FlowJo's. Other programs swap them, so compare the formulas.",
             table});
        folder.write("generations.csv", to_csv(generations));
        folder.write("histograms.csv", to_csv(histograms));
    }

private:
    Figure figure(const PeakFit& fit, const Peaks& peaks, const std::string& name) const {
        std::vector<double> x(fit.observed().size());
        for (std::size_t b = 0; b < x.size(); ++b) x[b] = std::pow(10, (case_.edges[b] + case_.edges[b + 1]) / 2);
        Plot plot{{"Fluorescence", true},
                  {"Cells in a bin"},
                  {{"All generations", x, fit.expected(peaks)}, {"Observed", x, fit.observed(), Curve::Style::points}}};
        const Columns parts = fit.parts(peaks);
        Curve each{"Each generation", {}, {}, Curve::Style::dashes};
        for (int g = 0; g <= case_.generations; ++g) {
            for (std::size_t b = 0; b <= x.size(); ++b) {  // with gaps between the peaks
                each.x.push_back(x[std::min(b, x.size() - 1)]);
                each.y.push_back(b < x.size() && parts[g][b] > 0.1 ? parts[g][b] : NAN);
            }
            plot.marks.push_back({fit.center(peaks, g), std::to_string(g)});
        }
        plot.curves.push_back(std::move(each));
        return {"Generations in " + name, "The numbers above the peaks count divisions.", plot};
    }

    void warn_of_doubts(const Point& point, const Peaks& peaks, const std::string& name) const {
        if (std::min({point[0], point[1], 1 - point[0], 1 - point[1]}) == 0)
            log_.warn("{}: the undivided peak or the ratio is on a bound, so generations may be miscounted.", name);
        if (peaks.cells.back() > 0.1 * sum_of(peaks.cells))
            log_.warn(
                "{}: over a tenth of the cells are in the last generation. Raise `generations`, or gate them out if "
                "they are unlabeled.",
                name);
    }

    const PeaksCase& case_;
    Log& log_;
};

std::unique_ptr<Job> PeaksCase::start(const Context& context) {
    return task_loop(std::make_unique<PeakSearch>(*this, context.log), context);
}

}  // namespace

std::unique_ptr<Case> make_peaks() { return std::make_unique<PeaksCase>(); }

}  // namespace vivace::proliferation
