#include "vivace/models/proliferation/forward/prediction.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/proliferation/experiment/sample_report.hpp"
#include "vivace/models/proliferation/forward/levels.hpp"

namespace vivace::proliferation {
namespace {

class Prediction final : public Task {
public:
    Prediction(const ForwardInputs& inputs, Log& log) : inputs_(inputs), log_(log) {}

    std::string item_name() const override { return "samples"; }
    std::size_t items() const override { return inputs_.samples().size(); }

    Results run(std::size_t first, std::size_t end, const Results& /*done*/, const Context& /*context*/) override {
        Results results;
        for (std::size_t i = first; i < end; ++i) {
            const Dilution& dilution = inputs_.samples()[i].dilution;
            const Observables observables = expected_observables(inputs_.model, dilution, inputs_.resolution);
            const double unseen = expected_living(inputs_.model, dilution, inputs_.resolution) - observables.cells();
            results.push_back({observables.by_bin, observables.by_generation, unseen < 0 ? 0 : unseen});
        }
        return results;
    }

    void conclude(const Results& done, Outcome& outcome) override {
        const PopulationModel& model = inputs_.model;
        outcome.results["start"] = name_of(model.start);
        std::vector<Observables> by_sample;
        for (std::size_t i = 0; i < done.size(); ++i) {
            const Sample& sample = inputs_.samples()[i];
            const Observables& observables = by_sample.emplace_back(Observables{done[i][0], done[i][1]});
            Json results = sample_results(sample, model, observables);
            results["cells_below_threshold"] = done[i][2];
            outcome.results["samples"].push_back(results);
            outcome.facts.push_back({"Visible cells at " + sample.name, format_count(observables.cells())});
            if (sample.observed) outcome.facts.push_back(distance_fact(sample, observables));
            outcome.figures.push_back(histogram_figure(sample, model, observables));
            outcome.figures.push_back(generation_figure(sample, model, observables));
            warn_of_limits(sample, model, inputs_.resolution, log_);
            if (inputs_.has_levels(i)) write_levels(i, levels(sample.dilution), outcome);
        }
        write_tables(inputs_.samples(), model, by_sample, outcome);
        outcome.answer =
            fmt::format("{} founders are expected to give {} visible cells at {}, with start = \"{}\".",
                        format_count(inputs_.samples().back().dilution.founders().cells()),
                        format_count(by_sample.back().cells()), inputs_.samples().back().name, name_of(model.start));
    }

private:
    static Outcome::Fact distance_fact(const Sample& sample, const Observables& observables) {
        return {"Hellinger distance at " + sample.name,
                fmt::format("{:.4f} (ProCell's: {:.3f})", sample.observed->hellinger(observables.histogram()),
                            sample.observed->procell_distance(observables.histogram()))};
    }

    std::vector<Histogram> levels(const Dilution& dilution) const {
        const PopulationModel& model = inputs_.model;
        const Columns cells =
            descendants(model, model, dilution.time(), dilution.last_visible(model.label), inputs_.resolution);
        const auto generations = std::ssize(std::ranges::max(cells, {}, &std::vector<double>::size));
        std::vector<std::vector<Histogram::Row>> rows(cells.size());
        for (const auto& [founder, count] : dilution.founders().rows()) {
            for (int g = 0, last = dilution.last_visible(founder, model.label); g <= last && g < generations; ++g) {
                for (std::size_t k = 0; k < cells.size(); ++k)
                    rows[k].push_back(
                        {dilution.level(founder, g, model.label), g < std::ssize(cells[k]) ? count * cells[k][g] : 0});
            }
        }
        return {rows.begin(), rows.end()};
    }

    const ForwardInputs& inputs_;
    Log& log_;
};

}  // namespace

std::unique_ptr<Task> make_prediction(const ForwardInputs& inputs, Log& log) {
    return std::make_unique<Prediction>(inputs, log);
}

}  // namespace vivace::proliferation
