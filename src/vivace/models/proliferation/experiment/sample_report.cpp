#include "vivace/models/proliferation/experiment/sample_report.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/engine/output/outcome.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/proliferation/branching/streams.hpp"

namespace vivace::proliferation {
namespace {

std::vector<double> in_bins(std::vector<double> counts, double scale = 1) {
    counts.pop_back();
    for (double& count : counts) count *= scale;
    return counts;
}

std::vector<double> all_generations(const Observables& observables) {
    std::vector<double> total;
    for (const auto& part : observables.by_generation) {
        total.resize(std::max(total.size(), part.size()));
        add_scaled(total, 1, part);
    }
    return total;
}

}  // namespace

std::string format_count(double cells) {
    if (cells < 100 || cells >= 1e12) return fmt::format("{:.3g}", cells);
    std::string text = fmt::format("{:.0f}", cells);
    for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(text.begin() + at, ',');
    return text;
}

Json sample_results(const Sample& sample, const PopulationModel& model, const Observables& observables) {
    const std::vector<double> expected = observables.histogram();
    Json results{{"time", sample.dilution.time()},
                 {"founders", sample.dilution.founders().cells()},
                 {"scale", sample.dilution_under(model).scale()},
                 {"cells", observables.cells()},
                 {"cells_above_bins", expected.back()},
                 {"generations", all_generations(observables)}};
    for (std::size_t k = 0; k < observables.by_bin.size(); ++k) {
        results["populations"][model.populations[k].name] = {{"cells", sum_of(observables.by_bin[k])},
                                                             {"generations", observables.by_generation[k]}};
    }
    if (const auto& observed = sample.observed) {
        results.update({{"held_out", sample.held_out},
                        {"observed_cells", observed->cells()},
                        {"observed_below_threshold", sample.below_threshold},
                        {"observed_above_bins", sample.above_bins},
                        {"procell_distance", observed->procell_distance(expected)},
                        {"hellinger", observed->hellinger(expected)},
                        {"deviance", observed->deviance(expected)}});
    }
    return results;
}

Figure histogram_figure(const Sample& sample, const PopulationModel& model, const Observables& observables,
                        const Columns& spread) {
    const double scale = sample.observed ? sample.observed->scale(observables.histogram()) : 1;
    const std::vector<double> x = sample.dilution.cytometer().bins().centers();
    Curve total{"All cells", x, in_bins(observables.histogram(), scale)};
    std::string caption = sample.observed ? "The model is scaled to the observed number of cells. " : "";
    Columns draws;
    if (spread.size() > 1) {
        for (const auto& replica : spread) draws.push_back(in_bins(replica, scale));
        caption += "The band holds 95% of the replicas.";
    } else if (sample.observed) {
        RandomStream random(0, stream::band);
        for (int i = 0; i < 200; ++i) draws.push_back(draw_multinomial(sample.observed->cells(), total.y, random));
        caption += "The band holds 95% of the samples of this size that the model would give.";
    }
    for (std::size_t b = 0; b < x.size() && !draws.empty(); ++b) {
        std::vector<double> counts;
        for (const auto& draw : draws) counts.push_back(draw[b]);
        const auto [low, high] = central_95(counts);
        total.low.push_back(low);
        total.high.push_back(high);
    }
    Plot plot{{"Fluorescence", true}, {"Cells in a bin"}, {total}};
    for (std::size_t k = 0; k < observables.by_bin.size() && observables.by_bin.size() > 1; ++k)
        plot.curves.push_back(
            {model.populations[k].name, x, in_bins(observables.by_bin[k], scale), Curve::Style::dashes});
    if (sample.observed) plot.curves.push_back({"Observed", x, sample.observed->counts(), Curve::Style::points});
    return {fmt::format("Fluorescence at {}{}", sample.name, sample.held_out ? " (held out)" : ""), caption, plot};
}

Figure generation_figure(const Sample& sample, const PopulationModel& model, const Observables& observables) {
    Plot plot{{"Divisions since time 0"}, {"Visible cells"}, {}};
    const auto add = [&](const std::string& name, std::vector<double> cells) {
        while (cells.size() > 1 && cells.back() < 1e-5 * observables.cells()) cells.pop_back();
        std::vector<double> generations(cells.size());
        std::iota(generations.begin(), generations.end(), 0);
        plot.curves.push_back({name, generations, cells, Curve::Style::bars});
    };
    add("All cells", all_generations(observables));
    for (std::size_t k = 0; k < observables.by_bin.size() && observables.by_bin.size() > 1; ++k)
        add(model.populations[k].name, observables.by_generation[k]);
    return {"Generations at " + sample.name, "The visible descendants of the initial cells.", plot};
}

void write_tables(const std::vector<Sample>& samples, const PopulationModel& model,
                  const std::vector<Observables>& by_sample, Outcome& outcome) {
    Series histograms{{"sample", "time", "upper_edge", "observed", "scaled_model", "model"}, {}};
    Series generations{{"sample", "time", "generation", "model"}, {}};
    for (const Population& population : model.populations) {
        for (Series* table : {&histograms, &generations}) table->columns.push_back("model." + population.name);
    }
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto add_row = [&](Series& table, std::vector<double> row, const Columns& parts, std::size_t index) {
            row.insert(row.begin(), {static_cast<double>(i), samples[i].dilution.time()});
            for (const auto& part : parts) row.push_back(index < part.size() ? part[index] : 0);
            table.rows.push_back(std::move(row));
        };
        const auto& observed = samples[i].observed;
        const std::vector<double>& edges = samples[i].dilution.cytometer().bins().edges();
        const std::vector<double> expected = by_sample[i].histogram();
        const double scale = observed ? observed->scale(expected) : NAN;
        for (std::size_t b = 0; b < edges.size(); ++b)
            add_row(histograms, {edges[b], observed ? observed->counts()[b] : NAN, scale * expected[b], expected[b]},
                    by_sample[i].by_bin, b);
        const std::vector<double> cells = all_generations(by_sample[i]);
        for (std::size_t g = 0; g < cells.size(); ++g)
            add_row(generations, {static_cast<double>(g), cells[g]}, by_sample[i].by_generation, g);
    }
    outcome.tables["histograms.csv"] = std::move(histograms);
    outcome.tables["generations.csv"] = std::move(generations);
}

void warn_of_limits(const Sample& sample, const PopulationModel& model, Resolution resolution, Log& log) {
    for (const Population& population : model.populations) {
        if (method_for(population, model.start, sample.dilution.time(), resolution).resolved) continue;
        log.warn("\"{}\" has a law that is narrower than the time grid, and acts as if its sd were up to {:.2g} h.",
                 population.name, sample.dilution.time() / resolution.most);
    }
    const std::vector<double> expected =
        expected_observables(model, sample.dilution_under(model), resolution).histogram();
    if (sum_of(expected) == 0) log.warn("the model leaves no visible cell at {}.", sample.name);
    if (expected.back() > 1e-3 * sum_of(expected))
        log.warn("{:.2g}% of the model's cells at {} are above bins.max.", 100 * expected.back() / sum_of(expected),
                 sample.name);
}

}  // namespace vivace::proliferation
