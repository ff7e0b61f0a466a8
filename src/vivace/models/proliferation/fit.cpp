// The task `fit`, in two stages: swarms for every candidate; then profiles, resampled fits and replicate pairs.

#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/engine/task.hpp"
#include "vivace/models/proliferation/fit_report.hpp"
#include "vivace/models/proliferation/streams.hpp"
#include "vivace/models/proliferation/uncertainty.hpp"

namespace vivace::proliferation {
namespace {

class Fit final : public Task {
public:
    Fit(const FitCase& parameters, const Context& context)
        : case_(parameters),
          options_(parameters.options),
          log_(context.log),
          threads_(std::ranges::min(all_gather(context.ranks, context.device.threads()))) {
        for (std::size_t c = 0; c < case_.candidates.size(); ++c) add(Kind::swarm, c, options_.swarms);
        swarms_ = items_.size();
        if (!options_.polish) return;
        for (std::size_t c = 0; c < case_.candidates.size() && options_.profile; ++c)
            add(Kind::profile, c, case_.candidates[c].free().size());
        add(Kind::bootstrap, 0, options_.bootstrap);
        add(Kind::pair, 0, case_.pairs.size());
    }

    std::string item_name() const override { return "fits"; }
    std::size_t items() const override { return items_.size(); }
    std::size_t ready(std::size_t done) const override { return done < swarms_ ? swarms_ : items(); }
    std::size_t batch_size(std::size_t first) const override { return is_simulated(first) ? 1 : 8 * threads_; }

    Results run(std::size_t first, std::size_t end, const Results& done, const Context& context) override {
        if (is_simulated(first)) return Results(1, search(items_[first], context.device));
        const Findings findings = first < swarms_ ? Findings() : rank(done);
        Results results(end - first);
        parallel_for(context.device.host(), results.size(), [&](std::size_t i) {
            const Item& item = items_[first + i];
            results[i] = item.kind == Kind::swarm ? search(item, context.device) : Json(refit(item, findings));
        });
        return results;
    }

    void conclude(const Results& done, Outcome& outcome, ResultsFolder& folder) override {
        Findings findings = rank(done);
        for (std::size_t i = swarms_; i < items(); ++i) {
            const std::vector<double> values = done[i];
            if (items_[i].kind == Kind::profile) {
                findings.fits[items_[i].candidate].profiles.push_back({values[0], values[1]});
            } else {
                (items_[i].kind == Kind::pair ? findings.pairs : findings.bootstrap).push_back(values);
            }
        }
        report_fit(case_, findings, log_, outcome, folder);
    }

private:
    enum class Kind { swarm, profile, bootstrap, pair };
    struct Item {
        Kind kind;
        std::size_t candidate;  ///< the last two kinds take the best one instead
        std::uint32_t number;
    };

    void add(Kind kind, std::size_t candidate, std::size_t count) {
        for (std::uint32_t number = 0; number < count; ++number) items_.push_back({kind, candidate, number});
    }

    bool is_simulated(std::size_t item) const {
        return item < swarms_ && options_.method == FitCase::Source::simulation;
    }

    SwarmResult exact_swarm(const Candidate& candidate, const std::vector<Sample>& samples, RandomStream random) const {
        Misfit rough(samples, options_.objective,
                     case_.accuracy == Accuracy::fast ? search_resolution : case_.resolution());
        return search_by_swarm(candidate.dimensions(), rough.objective_of(candidate), options_.swarm, random);
    }

    Json search(const Item& item, Device device) const {
        const Candidate& candidate = case_.candidates[item.candidate];
        const RandomStream random(case_.seed, stream::swarm, item.number);
        const std::uint32_t first_replica = item.number * options_.swarm.particles * (options_.swarm.iterations + 1);
        const SwarmResult found = options_.method == FitCase::Source::exact
                                      ? exact_swarm(candidate, case_.fitted, random)
                                      : search_by_swarm(candidate.dimensions(),
                                                        simulated_objective(candidate, case_.fitted, options_.objective,
                                                                            case_, device, first_replica),
                                                        options_.swarm, random);
        // The best of many noisy scores is too low, so even an unpolished point is scored again exactly.
        Misfit misfit = case_.misfit();
        const Minimum best = polish(misfit.residuals_of(candidate), found.best.point,
                                    options_.polish ? PolishOptions{} : PolishOptions{.iterations = 0});
        return {{"point", best.point}, {"misfit", best.value}, {"trace", found.trace}};
    }

    /// All that follows from the swarms alone.
    Findings rank(const Results& done) const {
        Findings findings;
        const auto misfit_of = [](const Json& swarm) { return swarm["misfit"].get<double>(); };
        for (std::size_t c = 0; c < case_.candidates.size(); ++c) {
            const auto swarms = std::span(done).subspan(c * options_.swarms, options_.swarms);
            const Json& best = *std::ranges::min_element(swarms, {}, misfit_of);
            const auto agrees = [&](const Json& swarm) { return misfit_of(swarm) < 1.001 * misfit_of(best) + 0.1; };
            findings.fits.push_back({{best["point"], misfit_of(best)},
                                     best["trace"],
                                     static_cast<int>(std::ranges::count_if(swarms, agrees))});
        }
        findings.ranking.resize(findings.fits.size());
        std::iota(findings.ranking.begin(), findings.ranking.end(), 0);
        const auto size_of = [&](std::size_t c) { return static_cast<double>(case_.candidates[c].dimensions()); };
        const std::size_t richest = std::ranges::max(
            findings.ranking, {}, [&](std::size_t c) { return std::pair(size_of(c), -findings.fits[c].best.value); });
        findings.dispersion = findings.fits[richest].best.value / (case_.degrees_of_freedom() - size_of(richest));
        double cells = 0;
        for (const Sample& sample : case_.fitted) cells += sample.observed->cells();
        for (const std::size_t c : findings.ranking) {
            const double scaled = findings.fits[c].best.value / std::max(findings.dispersion, 1.0);
            findings.fits[c].aic = scaled + 2 * size_of(c);
            findings.fits[c].bic = scaled + size_of(c) * std::log(cells);
        }
        std::ranges::stable_sort(findings.ranking, {}, [&](std::size_t c) { return findings.fits[c].aic; });
        return findings;
    }

    /// The ends of a profile interval, or the parameters that other data give.
    std::vector<double> refit(const Item& item, const Findings& findings) const {
        const std::size_t c = item.kind == Kind::profile ? item.candidate : findings.ranking[0];
        const Candidate& candidate = case_.candidates[c];
        const Minimum& best = findings.fits[c].best;
        const double dispersion = std::max(findings.dispersion, 1.0);
        if (item.kind == Kind::profile) {
            Misfit misfit = case_.misfit();
            const auto [low, high] =
                profile_interval(candidate, misfit, best, candidate.free()[item.number], dispersion);
            return {low, high};
        }
        const std::vector<Sample> samples =
            item.kind == Kind::pair
                ? sample_of(case_.pairs[item.number])
                : resampled(case_.fitted, candidate.hypothesis_at(best.point), case_.resolution(), dispersion,
                            {std::uint64_t(case_.seed), stream::bootstrap, item.number});
        // Resampled histograms have few cells in their tails, where Hellinger's distance would bias the estimates.
        Misfit misfit(samples, item.kind == Kind::pair ? options_.objective : Measure::deviance, case_.resolution());
        Minimum found = polish(misfit.residuals_of(candidate), best.point, {.tolerance = 1e-6});
        if (item.kind == Kind::pair) {  // another animal may be in another valley
            const SwarmResult swarm =
                exact_swarm(candidate, samples, RandomStream(case_.seed, stream::swarm, item.number, 1));
            found =
                std::ranges::min(found, polish(misfit.residuals_of(candidate), swarm.best.point), {}, &Minimum::value);
        }
        return candidate.values_at(found.point);
    }

    std::vector<Sample> sample_of(const FitCase::Pair& pair) const {
        Sample sample = case_.samples[pair.sample];
        if (pair.initial) sample.dilution = sample.dilution.with_founders(case_.initials[*pair.initial]);
        return {sample};
    }

    const FitCase& case_;
    const FitCase::Options& options_;
    Log& log_;
    std::size_t threads_;
    std::vector<Item> items_;
    std::size_t swarms_ = 0;  ///< the items of the first stage
};

}  // namespace

std::unique_ptr<Job> FitCase::start(const Context& context) {
    return task_loop(std::make_unique<Fit>(*this, context), context);
}

}  // namespace vivace::proliferation
