#include "vivace/models/proliferation/forward/replicas.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/proliferation/experiment/sample_report.hpp"
#include "vivace/models/proliferation/forward/levels.hpp"
#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {
namespace {

/// An item is one part of one replica, at the time of each sample.
class Replicas final : public Task {
public:
    Replicas(const ForwardInputs& inputs, const ReplicaWork& work, std::uint64_t seed, Accuracy accuracy,
             const Context& context)
        : inputs_(inputs), work_(work) {
        double counter_bytes = 0;
        for (const Sample& sample : inputs_.samples()) {
            simulators_.emplace_back(sample.dilution, inputs.model.label, seed, accuracy, context.device);
            counter_bytes +=
                8.0 * static_cast<double>(simulators_.back().counters() * inputs_.model.populations.size());
        }
        const double in_a_second = context.device.is_gpu() ? 3e10 : 1e8 * context.device.threads();
        const double fitting =
            std::min({in_a_second * work_.parts / work_.work, most_counter_bytes / counter_bytes, 1e4});
        batch_ = std::ranges::min(all_gather(context.ranks, static_cast<std::size_t>(std::max(fitting, 1.0))));
    }

    std::string item_name() const override { return work_.parts == 1 ? "replicas" : "parts of replicas"; }
    std::size_t items() const override { return std::size_t{work_.parts} * work_.replicas; }
    std::size_t batch_size(std::size_t /*first*/) const override { return batch_; }

    Results run(std::size_t first, std::size_t end, const Results& /*done*/, const Context& /*context*/) override {
        std::vector<SimulationRequest> requests;
        for (std::size_t item = first; item < end; ++item) {
            requests.push_back({&inputs_.model, static_cast<std::uint32_t>(item / work_.parts),
                                static_cast<std::uint32_t>(item % work_.parts), work_.parts});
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
        outcome.results = {{"start", name_of(inputs_.model.start)}, {"replicas", work_.replicas}};
        Series table{{"sample", "time", "replica", "cells", "procell_distance"}, {}};
        std::vector<Observables> means;
        for (std::size_t s = 0; s < inputs_.samples().size(); ++s) {
            means.push_back(conclude_sample(s, done, outcome, table));
            if (inputs_.has_levels(s)) write_levels(s, first_levels(s, done), outcome);
        }
        write_tables(inputs_.samples(), inputs_.model, means, outcome);
        outcome.tables["replicas.csv"] = std::move(table);
        outcome.answer = fmt::format(
            "{} founders gave {} visible cells at {}{}, with start = \"{}\".",
            format_count(simulators_.back().founders()), outcome.facts.back().value, inputs_.samples().back().name,
            work_.replicas > 1 ? fmt::format(" (mean and sd of {} replicas)", work_.replicas) : "",
            name_of(inputs_.model.start));
    }

private:
    /// Returns the mean of the replicas.
    Observables conclude_sample(std::size_t s, const Results& done, Outcome& outcome, Series& table) const {
        const Sample& sample = inputs_.samples()[s];
        Observables sum;
        Columns histograms;
        std::vector<double> cells;
        std::vector<double> distances;
        for (int replica = 0; replica < work_.replicas; ++replica) {
            Observables observables;
            for (std::size_t part = 0; part < work_.parts; ++part) {
                const Json& stored = done[std::size_t{work_.parts} * replica + part][s];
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
        mean.add(sum, 1.0 / work_.replicas);
        Json results = sample_results(sample, inputs_.model, mean);
        results["cells_sd"] = moments_of(cells).sd;
        results["expected_cells"] = expected_observables(inputs_.model, sample.dilution, inputs_.resolution).cells();
        if (sample.observed) {
            results["procell_distance_mean"] = moments_of(distances).mean;
            results["procell_distance_sd"] = moments_of(distances).sd;
        }
        outcome.results["samples"].push_back(results);
        outcome.facts.push_back({"Exact expectation at " + sample.name, format_count(results["expected_cells"])});
        outcome.facts.push_back({"Visible cells at " + sample.name, format_count(mean.cells())});
        if (work_.replicas > 1) outcome.facts.back().value += " ± " + format_count(moments_of(cells).sd);
        outcome.figures.push_back(histogram_figure(sample, inputs_.model, mean, histograms));
        outcome.figures.push_back(generation_figure(sample, inputs_.model, mean));
        return mean;
    }

    std::vector<Histogram> first_levels(std::size_t s, const Results& done) const {
        LineageSimulator::Counts counts(simulators_[s].counters() * inputs_.model.populations.size());
        for (std::size_t part = 0; part < work_.parts; ++part) {
            for (const Json& entry : done[part][s][2]) counts.at(entry[0]) += entry[1].get<std::uint64_t>();
        }
        return simulators_[s].levels(counts, inputs_.model.populations.size());
    }

    const ForwardInputs& inputs_;
    ReplicaWork work_;
    std::vector<LineageSimulator> simulators_;
    std::size_t batch_;
};

}  // namespace

std::unique_ptr<Task> make_replicas(const ForwardInputs& inputs, const ReplicaWork& work, std::uint64_t seed,
                                    Accuracy accuracy, const Context& context) {
    return std::make_unique<Replicas>(inputs, work, seed, accuracy, context);
}

}  // namespace vivace::proliferation
