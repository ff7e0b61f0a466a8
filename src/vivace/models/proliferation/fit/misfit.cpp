#include "vivace/models/proliferation/fit/misfit.hpp"

#include <map>

#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {

Misfit::Misfit(const std::vector<Sample>& samples, Measure measure, Resolution resolution)
    : measure_(measure), resolution_(resolution) {
    for (const Sample& sample : samples) terms_.push_back({&sample});
}

std::vector<double> Misfit::expected(Term& term, const PopulationModel& model, const PopulationModel& anchor) const {
    const Dilution& dilution = term.sample->dilution;
    const double scale = model.scales.empty() ? dilution.scale() : model.scales[term.sample->number];
    if (term.label != model.label || term.scale != scale) {
        term = {.sample = term.sample,
                .label = model.label,
                .scale = scale,
                .last_visible = dilution.with_scale(scale).last_visible(model.label)};
    }
    std::vector<double> cells;
    for (const auto& part : descendants(model, anchor, dilution.time(), term.last_visible, resolution_)) {
        cells.resize(std::max(cells.size(), part.size()));
        add_scaled(cells, 1, part);
    }
    if (term.columns.size() < cells.size())
        term.columns = dilution.with_scale(scale).columns(model.label, static_cast<int>(cells.size()) - 1);
    std::vector<double> counts(term.columns[0].size());
    for (std::size_t g = 0; g < cells.size(); ++g) add_scaled(counts, cells[g], term.columns[g]);
    return counts;
}

/// A scale is relative to the initial tube: ln s = e - e0, with e and e0 independent normals. For the n samples that
/// share that tube, the sum of (e / sd)^2 over all n + 1 is least at e0 = -sum(ln s) / (n + 1).
void Misfit::add_drifts(const PopulationModel& model, std::vector<double>& residuals) const {
    if (model.scales.empty()) return;
    std::map<std::size_t, std::vector<double>> by_initial;
    for (const Term& term : terms_) {
        const Drift& drift = term.sample->drift;
        if (drift.sd > 0)
            by_initial[drift.initial].push_back((std::log(model.scales[term.sample->number]) - drift.center) /
                                                drift.sd);
    }
    for (const auto& [initial, drifts] : by_initial) {
        const double of_initial = -sum_of(drifts) / static_cast<double>(drifts.size() + 1);
        residuals.push_back(drift_weight_ * of_initial);
        for (const double drift : drifts) residuals.push_back(drift_weight_ * (drift + of_initial));
    }
}

std::vector<double> Misfit::residuals(const PopulationModel& model, const PopulationModel& anchor) {
    std::vector<double> all;
    for (Term& term : terms_) term.sample->observed->add_residuals(expected(term, model, anchor), measure_, all);
    add_drifts(model, all);
    return all;
}

Residuals Misfit::residuals_of(const Candidate& candidate) {
    return [this, &candidate](const CubePoint& point, const CubePoint& anchor) {
        return residuals(candidate.model_at(point), candidate.model_at(anchor));
    };
}

SwarmObjective Misfit::objective_of(const Candidate& candidate) {
    return [this, &candidate](const std::vector<CubePoint>& swarm) {
        std::vector<double> scores;
        for (const CubePoint& point : swarm) {
            const PopulationModel model = candidate.model_at(point);
            scores.push_back(sum_of_squares(residuals(model, model)));
        }
        return scores;
    };
}

Residuals Misfit::root_counts_of(const Candidate& candidate) {
    return [this, &candidate](const CubePoint& point, const CubePoint& anchor) {
        std::vector<double> roots;
        for (Term& term : terms_) {
            const auto counts = expected(term, candidate.model_at(point), candidate.model_at(anchor));
            const double scale = term.sample->observed->scale(counts);
            for (std::size_t b = 0; b + 1 < counts.size(); ++b)
                roots.push_back(2 * std::sqrt(scale * counts[b] + 1e-4));
        }
        add_drifts(candidate.model_at(point), roots);
        return roots;
    };
}

SwarmObjective simulated_objective(const Candidate& candidate, const std::vector<Sample>& samples, Measure measure,
                                   std::uint64_t seed, Accuracy accuracy, Device device, std::uint32_t first_replica) {
    const auto simulators = std::make_shared<std::vector<LineageSimulator>>();
    for (const Sample& sample : samples)
        simulators->emplace_back(sample.dilution, candidate.outline().label, seed, accuracy, device);
    return [&candidate, &samples, measure, simulators,
            replica = first_replica](const std::vector<CubePoint>& swarm) mutable {
        std::vector<PopulationModel> models(swarm.size());
        std::vector<SimulationRequest> requests(swarm.size());
        for (std::size_t i = 0; i < swarm.size(); ++i) {
            models[i] = candidate.model_at(swarm[i]);
            requests[i] = {&models[i], replica++};
        }
        Columns residuals(swarm.size());
        for (std::size_t s = 0; s < samples.size(); ++s) {
            LineageSimulator& simulator = (*simulators)[s];
            const std::vector<Observables> simulated = simulator.grow(requests);
            for (std::size_t i = 0; i < swarm.size(); ++i)
                samples[s].observed->add_residuals(simulated[i].histogram(), measure, residuals[i]);
        }
        std::vector<double> scores(swarm.size());
        std::ranges::transform(residuals, scores.begin(), sum_of_squares);
        return scores;
    };
}

}  // namespace vivace::proliferation
