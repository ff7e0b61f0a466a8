// The task `simulate`: every lineage, in as many replicas as asked.

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/run/task.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/proliferation/experiment/sample_report.hpp"
#include "vivace/models/proliferation/experiment/tasks.hpp"
#include "vivace/models/proliferation/forward/parameters.hpp"
#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {
namespace {

constexpr double most_counter_bytes = 256e6;

struct SimulateCase final : ForwardCase {
    int replicas = 1;
    double max_divisions = 1e12;

    double work = 0;          ///< the founders and divisions of one replica, in all samples
    std::uint32_t parts = 1;  ///< that a large population is cut into: for ranks to share, and to stop between

    void declare(Keys& keys) override {
        keys.add("replicas", replicas, "Independent runs.").at_least(1);
        keys.add("max_divisions", max_divisions, "A job that expects more, in all replicas, is refused.").above(0);
        ForwardCase::declare(keys);
    }
    bool gains_from_gpu() const override { return true; }

    Plan prepare(const Context& context, Problems& problems) override {
        Plan plan = ForwardCase::prepare(context, problems);
        double divisions = 0;
        double fewest_founders = std::numeric_limits<double>::infinity();
        work = 0;
        for (const Sample& sample : samples) {
            divisions += check_simulation(model, sample.dilution, problems);
            work += sample.dilution.founders().cells();
            fewest_founders = std::min(fewest_founders, sample.dilution.founders().cells());
        }
        if (divisions * replicas > max_divisions) {
            problems.add("max_divisions",
                         "is {:.3g}, but this job would take {:.3g} divisions. Raise it, set a threshold, or use "
                         "task = \"predict\", whose cost does not grow with them.",
                         max_divisions, divisions * replicas);
        }
        problems.raise();
        work += divisions;
        parts = static_cast<std::uint32_t>(std::max(1.0, std::min({work / 2e7, fewest_founders, 1024.0})));
        plan.sizes.emplace_back("divisions", fmt::format("about {:.3g} in each of {} replicas", divisions, replicas));
        // The results are held as a tree of values, and once more while a checkpoint is written.
        const auto numbers = static_cast<double>(samples.size() * populations.size() * (bins.count + 30));
        plan.memory = {plan.memory.host + most_counter_bytes + 48 * numbers * replicas * parts, most_counter_bytes};
        plan.files.emplace_back("replicas.csv");
        return plan;
    }

    std::unique_ptr<Job> start(const Context& context) override;
};

/// An item is one part of one replica, at the time of each sample.
class Replicas final : public Task {
public:
    Replicas(const SimulateCase& parameters, const Context& context) : case_(parameters) {
        double counter_bytes = 0;
        for (const Sample& sample : case_.samples) {
            simulators_.emplace_back(sample.dilution, case_.label, case_.seed, case_.accuracy, context.device);
            counter_bytes += 8.0 * static_cast<double>(simulators_.back().counters() * case_.populations.size());
        }
        const double in_a_second = context.device.is_gpu() ? 3e10 : 1e8 * context.device.threads();
        const double fitting =
            std::min({in_a_second * case_.parts / case_.work, most_counter_bytes / counter_bytes, 1e4});
        batch_ = std::ranges::min(all_gather(context.ranks, static_cast<std::size_t>(std::max(fitting, 1.0))));
    }

    std::string item_name() const override { return case_.parts == 1 ? "replicas" : "parts of replicas"; }
    std::size_t items() const override { return std::size_t{case_.parts} * case_.replicas; }
    std::size_t batch_size(std::size_t /*first*/) const override { return batch_; }

    Results run(std::size_t first, std::size_t end, const Results& /*done*/, const Context& /*context*/) override {
        std::vector<SimulationRequest> requests;
        for (std::size_t item = first; item < end; ++item) {
            requests.push_back({&case_.model, static_cast<std::uint32_t>(item / case_.parts),
                                static_cast<std::uint32_t>(item % case_.parts), case_.parts});
        }
        Results results(requests.size());
        for (LineageSimulator& simulator : simulators_) {
            const std::vector<Observables> simulated = simulator.grow(requests);
            for (std::size_t i = 0; i < requests.size(); ++i) {
                std::vector<std::array<std::uint64_t, 2>> occupied;  // the first replica is also kept unbinned
                const LineageSimulator::Counts counts =
                    requests[i].replica == 0 ? simulator.counts(i) : LineageSimulator::Counts();
                for (std::size_t c = 0; c < counts.size(); ++c) {
                    if (counts[c] > 0) occupied.push_back({c, counts[c]});
                }
                results[i].push_back(Json::array({simulated[i].by_bin, simulated[i].by_generation, occupied}));
            }
        }
        return results;
    }

    void conclude(const Results& done, Outcome& outcome) override {
        outcome.results = {{"start", name_of(case_.start_mode)}, {"replicas", case_.replicas}};
        Series table{{"sample", "time", "replica", "cells", "procell_distance"}, {}};
        std::vector<Observables> means;
        for (std::size_t s = 0; s < case_.samples.size(); ++s) {
            means.push_back(conclude_sample(s, done, outcome, table));
            if (case_.has_levels(s)) ForwardCase::write_levels(s, first_levels(s, done), outcome);
        }
        write_tables(case_.samples, case_.model, means, outcome);
        outcome.tables["replicas.csv"] = std::move(table);
        outcome.answer = fmt::format(
            "{} founders gave {} visible cells at {}{}, with start = \"{}\".",
            format_count(simulators_.back().founders()), outcome.facts.back().value, case_.samples.back().name,
            case_.replicas > 1 ? fmt::format(" (mean and sd of {} replicas)", case_.replicas) : "",
            name_of(case_.start_mode));
    }

private:
    /// Returns the mean of the replicas.
    Observables conclude_sample(std::size_t s, const Results& done, Outcome& outcome, Series& table) const {
        const Sample& sample = case_.samples[s];
        Observables sum;
        Columns histograms;
        std::vector<double> cells;
        std::vector<double> distances;
        for (int replica = 0; replica < case_.replicas; ++replica) {
            Observables observables;
            for (std::size_t part = 0; part < case_.parts; ++part) {
                const Json& stored = done[std::size_t{case_.parts} * replica + part][s];
                observables.add({stored[0], stored[1]});
            }
            sum.add(observables);
            histograms.push_back(observables.histogram());
            cells.push_back(observables.cells());
            distances.push_back(sample.observed ? sample.observed->procell_distance(histograms.back()) : NAN);
            table.rows.push_back({static_cast<double>(s), sample.dilution.time(), static_cast<double>(replica),
                                  cells.back(), distances.back()});
        }
        Observables mean;
        mean.add(sum, 1.0 / case_.replicas);
        Json results = sample_results(sample, case_.model, mean);
        results["cells_sd"] = moments_of(cells).sd;
        results["expected_cells"] = expected_observables(case_.model, sample.dilution, case_.resolution()).cells();
        if (sample.observed) {
            results["procell_distance_mean"] = moments_of(distances).mean;
            results["procell_distance_sd"] = moments_of(distances).sd;
        }
        outcome.results["samples"].push_back(results);
        outcome.facts.push_back({"Exact expectation at " + sample.name, format_count(results["expected_cells"])});
        outcome.facts.push_back({"Visible cells at " + sample.name, format_count(mean.cells())});
        if (case_.replicas > 1) outcome.facts.back().value += " ± " + format_count(moments_of(cells).sd);
        outcome.figures.push_back(histogram_figure(sample, case_.model, mean, histograms));
        outcome.figures.push_back(generation_figure(sample, case_.model, mean));
        return mean;
    }

    std::vector<Histogram> first_levels(std::size_t s, const Results& done) const {
        LineageSimulator::Counts counts(simulators_[s].counters() * case_.populations.size());
        for (std::size_t part = 0; part < case_.parts; ++part) {
            for (const Json& entry : done[part][s][2]) counts.at(entry[0]) += entry[1].get<std::uint64_t>();
        }
        return simulators_[s].levels(counts, case_.populations.size());
    }

    const SimulateCase& case_;
    std::vector<LineageSimulator> simulators_;
    std::size_t batch_;
};

std::unique_ptr<Job> SimulateCase::start(const Context& context) {
    return task_loop(std::make_unique<Replicas>(*this, context), context);
}

}  // namespace

std::unique_ptr<Case> make_simulation() { return std::make_unique<SimulateCase>(); }

}  // namespace vivace::proliferation
