#include "vivace/models/proliferation/fit/misfit.hpp"

#include <map>

#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {

Misfit::Misfit(const std::vector<Sample>& samples, Measure measure, Resolution resolution)
    : measure_(measure), resolution_(resolution) {
    for (const Sample& sample : samples) terms_.push_back({&sample});
}

std::vector<double> Misfit::expected(Term& term, const Hypothesis& hypothesis, const Hypothesis& anchor) const {
    const Dilution& dilution = term.sample->dilution;
    const double scale = hypothesis.scales.empty() ? dilution.scale() : hypothesis.scales[term.sample->number];
    if (term.label != hypothesis.label || term.scale != scale) {
        term = {.sample = term.sample,
                .label = hypothesis.label,
                .scale = scale,
                .last_visible = dilution.with_scale(scale).last_visible(hypothesis.label)};
    }
    std::vector<double> cells;
    for (const auto& part : descendants(hypothesis, anchor, dilution.time(), term.last_visible, resolution_)) {
        cells.resize(std::max(cells.size(), part.size()));
        add_scaled(cells, 1, part);
    }
    if (term.columns.size() < cells.size())
        term.columns = dilution.with_scale(scale).columns(hypothesis.label, static_cast<int>(cells.size()) - 1);
    std::vector<double> counts(term.columns[0].size());
    for (std::size_t g = 0; g < cells.size(); ++g) add_scaled(counts, cells[g], term.columns[g]);
    return counts;
}

/// A scale is relative to the initial tube: ln s = e - e0, with e and e0 independent normals. For the n samples that
/// share that tube, the sum of (e / sd)^2 over all n + 1 is least at e0 = -sum(ln s) / (n + 1).
void Misfit::add_drifts(const Hypothesis& hypothesis, std::vector<double>& residuals) const {
    if (hypothesis.scales.empty()) return;
    std::map<std::size_t, std::vector<double>> by_initial;
    for (const Term& term : terms_) {
        const Drift& drift = term.sample->drift;
        if (drift.sd > 0)
            by_initial[drift.initial].push_back((std::log(hypothesis.scales[term.sample->number]) - drift.center) /
                                                drift.sd);
    }
    for (const auto& [initial, drifts] : by_initial) {
        const double of_initial = -sum_of(drifts) / static_cast<double>(drifts.size() + 1);
        residuals.push_back(drift_weight_ * of_initial);
        for (const double drift : drifts) residuals.push_back(drift_weight_ * (drift + of_initial));
    }
}

std::vector<double> Misfit::residuals(const Hypothesis& hypothesis, const Hypothesis& anchor) {
    std::vector<double> all;
    for (Term& term : terms_) term.sample->observed->add_residuals(expected(term, hypothesis, anchor), measure_, all);
    add_drifts(hypothesis, all);
    return all;
}

Residuals Misfit::residuals_of(const Candidate& candidate) {
    return [this, &candidate](const Point& point, const Point& anchor) {
        return residuals(candidate.hypothesis_at(point), candidate.hypothesis_at(anchor));
    };
}

SwarmObjective Misfit::objective_of(const Candidate& candidate) {
    return [this, &candidate](const std::vector<Point>& swarm) {
        std::vector<double> scores;
        for (const Point& point : swarm) {
            const Hypothesis hypothesis = candidate.hypothesis_at(point);
            scores.push_back(sum_of_squares(residuals(hypothesis, hypothesis)));
        }
        return scores;
    };
}

Residuals Misfit::root_counts_of(const Candidate& candidate) {
    return [this, &candidate](const Point& point, const Point& anchor) {
        std::vector<double> roots;
        for (Term& term : terms_) {
            const auto counts = expected(term, candidate.hypothesis_at(point), candidate.hypothesis_at(anchor));
            const double scale = term.sample->observed->scale(counts);
            for (std::size_t b = 0; b + 1 < counts.size(); ++b)
                roots.push_back(2 * std::sqrt(scale * counts[b] + 1e-4));
        }
        add_drifts(candidate.hypothesis_at(point), roots);
        return roots;
    };
}

SwarmObjective simulated_objective(const Candidate& candidate, const std::vector<Sample>& samples, Measure measure,
                                   const Case& settings, Device device, std::uint32_t first_replica) {
    const auto forests = std::make_shared<std::vector<Forest>>();
    for (const Sample& sample : samples)
        forests->emplace_back(sample.dilution, candidate.outline().label, settings.seed, settings.accuracy, device);
    return [&candidate, &samples, measure, forests, replica = first_replica](const std::vector<Point>& swarm) mutable {
        std::vector<Hypothesis> hypotheses(swarm.size());
        std::vector<Planting> plantings(swarm.size());
        for (std::size_t i = 0; i < swarm.size(); ++i) {
            hypotheses[i] = candidate.hypothesis_at(swarm[i]);
            plantings[i] = {&hypotheses[i], replica++};
        }
        Columns residuals(swarm.size());
        for (std::size_t s = 0; s < samples.size(); ++s) {
            Forest& forest = (*forests)[s];
            const std::vector<Census> censuses = forest.grow(plantings);
            for (std::size_t i = 0; i < swarm.size(); ++i)
                samples[s].observed->add_residuals(censuses[i].histogram(), measure, residuals[i]);
        }
        std::vector<double> scores(swarm.size());
        std::ranges::transform(residuals, scores.begin(), sum_of_squares);
        return scores;
    };
}

}  // namespace vivace::proliferation
