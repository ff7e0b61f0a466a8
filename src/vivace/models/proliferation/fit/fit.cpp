#include "vivace/models/proliferation/fit/fit.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/models/proliferation/branching/streams.hpp"
#include "vivace/models/proliferation/experiment/finished_items.hpp"
#include "vivace/models/proliferation/fit/report.hpp"
#include "vivace/models/proliferation/fit/uncertainty.hpp"

namespace vivace::proliferation {
namespace {

class Fit final : public Task {
public:
    Fit(const FitInputs& inputs, std::uint64_t seed, Accuracy accuracy, const Context& context)
        : inputs_(inputs),
          seed_(seed),
          accuracy_(accuracy),
          options_(inputs.keys.options),
          estimated_(inputs.for_estimates.candidates),
          log_(context.log),
          finished_(context.device.host()),
          threads_(std::ranges::min(all_gather(context.ranks, context.device.threads()))) {
        for (std::size_t c = 0; c < estimated_.size(); ++c) add(Kind::swarm, c, options_.swarms);
        swarms_ = items_.size();
        if (!options_.polish) return;
        for (std::size_t c = 0; c < estimated_.size() && options_.profile; ++c)
            add(Kind::profile, c, estimated_[c].free().size());
        add(Kind::bootstrap, 0, options_.bootstrap);
        add(Kind::pair, 0, inputs_.pairs.size());
    }

    std::string item_name() const override { return "fits"; }
    std::size_t items() const override { return items_.size(); }
    std::size_t ready(std::size_t done) const override { return done < swarms_ ? swarms_ : items(); }
    std::size_t batch_size(std::size_t first) const override { return is_simulated(first) ? 1 : 8 * threads_; }

    Results run(std::size_t first, std::size_t end, const Results& done, const Context& context) override {
        if (is_simulated(first)) return Results(1, search(items_[first], context.device));
        if (first >= swarms_ && !ranked_) ranked_ = rank(done);
        Results results(end - first);
        parallel_for(context.device.host(), results.size(), [&](std::size_t i) {
            const Item& item = items_[first + i];
            results[i] = item.kind == Kind::swarm ? search(item, context.device) : refitted(item, *ranked_);
        });
        return results;
    }

    void conclude(const Results& done, Outcome& outcome) override {
        FitResults findings = ranked_ ? *ranked_ : rank(done);
        const Results& all = finished_.up_to(
            items(), done, [&](std::size_t item, const Json& /*stored*/) { return refitted(items_[item], findings); });
        for (std::size_t i = swarms_; i < items(); ++i) {
            const std::vector<double> values = all[i]["values"];
            if (items_[i].kind == Kind::profile) {
                findings.fits[items_[i].candidate].profiles.push_back({values[0], values[1]});
            } else {
                (items_[i].kind == Kind::pair ? findings.pairs : findings.bootstrap).push_back(values);
            }
        }
        report_fit(inputs_, findings, log_, outcome);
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
        return item < swarms_ && options_.method == FitParameters::Source::simulation;
    }

    SwarmResult exact_swarm(const Candidate& candidate, const std::vector<Sample>& samples, RandomStream random) const {
        Misfit rough(samples, options_.objective, accuracy_ == Accuracy::fast ? search_resolution : inputs_.resolution);
        return search_by_swarm(candidate.dimensions(), rough.objective_of(candidate), options_.swarm, random);
    }

    Json search(const Item& item, Device device) const {
        const Candidate& candidate = inputs_.for_swarms.candidates[item.candidate];
        const std::vector<Sample>& samples = inputs_.for_swarms.samples;
        const RandomStream random(seed_, stream::swarm, item.number);
        const std::uint32_t first_replica = item.number * options_.swarm.particles * (options_.swarm.iterations + 1);
        const SwarmResult found = options_.method == FitParameters::Source::exact
                                      ? exact_swarm(candidate, samples, random)
                                      : search_by_swarm(candidate.dimensions(),
                                                        simulated_objective(candidate, samples, options_.objective,
                                                                            seed_, accuracy_, device, first_replica),
                                                        options_.swarm, random);
        return polished(item, carried_over(found.best.point, candidate, estimated_[item.candidate]), found.trace);
    }

    /// The best of many noisy scores is too low, so even an unpolished point is scored again exactly. The weight of the
    /// drifts is the dispersion that the fit leaves, so the two are found in turn.
    Json polished(const Item& item, const CubePoint& start, const Json& trace) const {
        const Candidate& candidate = estimated_[item.candidate];
        Misfit misfit = inputs_.misfit(inputs_.for_estimates.samples, 0);
        const Residuals residuals = misfit.residuals_of(candidate);
        const double freedom = inputs_.degrees_of_freedom() - static_cast<double>(candidate.free_parameters());
        const int rounds = candidate.dimensions() > candidate.free_parameters() ? 8 : 1;
        Minimum best{.point = start};
        double weight = 0;
        for (int round = 0; round < rounds; ++round) {
            misfit.weigh_drifts(0);
            const double dispersion = std::max(sum_of_squares(residuals(best.point, best.point)) / freedom, 1.0);
            if (std::abs(dispersion - weight) < 1e-3 * dispersion) break;
            weight = dispersion;
            misfit.weigh_drifts(weight);
            best = levenberg_marquardt(
                residuals, best.point,
                options_.polish ? LevenbergMarquardtOptions{} : LevenbergMarquardtOptions{.iterations = 0});
        }
        return FinishedItems::stamped({{"point", best.point}, {"misfit", best.value}, {"trace", trace}});
    }

    /// All that follows from the swarms alone.
    FitResults rank(const Results& stored) {
        const Results& done = finished_.up_to(swarms_, stored, [&](std::size_t item, const Json& swarm) {
            CubePoint point =
                swarm["point"];  // from before the tubes had scales, which start in the middle of their ranges
            point.resize(estimated_[items_[item].candidate].dimensions(), 0.5);
            return polished(items_[item], point, swarm["trace"]);
        });
        FitResults findings;
        const auto misfit_of = [](const Json& swarm) { return swarm["misfit"].get<double>(); };
        for (std::size_t c = 0; c < estimated_.size(); ++c) {
            const auto swarms = std::span(done).subspan(c * options_.swarms, options_.swarms);
            const Json& best = *std::ranges::min_element(swarms, {}, misfit_of);
            const auto agrees = [&](const Json& swarm) { return misfit_of(swarm) < 1.001 * misfit_of(best) + 0.1; };
            findings.fits.push_back({{best["point"], misfit_of(best)},
                                     best["trace"],
                                     static_cast<int>(std::ranges::count_if(swarms, agrees))});
        }
        findings.ranking.resize(findings.fits.size());
        std::iota(findings.ranking.begin(), findings.ranking.end(), 0);
        const auto size_of = [&](std::size_t c) { return static_cast<double>(estimated_[c].free_parameters()); };
        const std::size_t richest = std::ranges::max(
            findings.ranking, {}, [&](std::size_t c) { return std::pair(size_of(c), -findings.fits[c].best.value); });
        findings.dispersion = findings.fits[richest].best.value / (inputs_.degrees_of_freedom() - size_of(richest));
        double cells = 0;
        for (const Sample& sample : inputs_.for_estimates.samples) cells += sample.observed->cells();
        for (const std::size_t c : findings.ranking) {
            const double scaled = findings.fits[c].best.value / std::max(findings.dispersion, 1.0);
            findings.fits[c].aic = scaled + 2 * size_of(c);
            findings.fits[c].bic = scaled + size_of(c) * std::log(cells);
            if (!options_.polish) continue;
            const Candidate& drifting = inputs_.for_intervals.candidates[c];
            Misfit misfit = inputs_.misfit(inputs_.for_intervals.samples, std::max(findings.dispersion, 1.0));
            findings.fits[c].center = levenberg_marquardt(
                misfit.residuals_of(drifting), carried_over(findings.fits[c].best.point, estimated_[c], drifting));
        }
        std::ranges::stable_sort(findings.ranking, {}, [&](std::size_t c) { return findings.fits[c].aic; });
        return findings;
    }

    /// The ends of a profile interval, or the parameters that other data give.
    Json refitted(const Item& item, const FitResults& findings) const {
        const std::size_t c = item.kind == Kind::profile ? item.candidate : findings.ranking[0];
        const CandidateFit& fit = findings.fits[c];
        const double dispersion = std::max(findings.dispersion, 1.0);
        const std::vector<double> values = item.kind == Kind::profile ? profile(item, fit, dispersion)
                                           : item.kind == Kind::pair
                                               ? fit_pair(item, c, fit.best.point, dispersion)
                                               : fit_resampled(item, c, fit.center.point, dispersion);
        return FinishedItems::stamped({{"values", values}});
    }

    std::vector<double> profile(const Item& item, const CandidateFit& fit, double dispersion) const {
        const Candidate& candidate = inputs_.for_intervals.candidates[item.candidate];
        const std::size_t parameter = candidate.free()[item.number];
        Misfit misfit = inputs_.misfit(inputs_.for_intervals.samples, dispersion);
        const auto [low, high] = profile_interval(candidate, misfit, fit.center, parameter, dispersion);
        const double estimate = estimated_[item.candidate].values_at(fit.best.point)[parameter];
        return {std::min(low, estimate), std::max(high, estimate)};
    }

    std::vector<double> fit_resampled(const Item& item, std::size_t c, const CubePoint& start,
                                      double dispersion) const {
        const Candidate& candidate = inputs_.for_intervals.candidates[c];
        const std::vector<Sample> samples =
            resampled(inputs_.for_intervals.samples, candidate.model_at(start), inputs_.resolution, dispersion,
                      {seed_, stream::bootstrap, item.number});
        // Resampled histograms have few cells in their tails, where Hellinger's distance would bias the estimates.
        Misfit misfit(samples, Measure::deviance, inputs_.resolution);
        return candidate.values_at(
            levenberg_marquardt(misfit.residuals_of(candidate), start, {.tolerance = 1e-6}).point);
    }

    /// Another animal may be in another valley, so it gets a swarm too.
    std::vector<double> fit_pair(const Item& item, std::size_t c, const CubePoint& best, double dispersion) const {
        const Candidate& candidate = estimated_[c];
        const Candidate& searched = inputs_.for_swarms.candidates[c];
        const std::vector<Sample> samples = sample_of(inputs_.pairs[item.number]);
        const SwarmResult swarm = exact_swarm(searched, samples, RandomStream(seed_, stream::swarm, item.number, 1));
        Misfit misfit = inputs_.misfit(samples, dispersion);
        const Residuals residuals = misfit.residuals_of(candidate);
        const Minimum near = levenberg_marquardt(residuals, best, {.tolerance = 1e-6});
        const Minimum far = levenberg_marquardt(residuals, carried_over(swarm.best.point, searched, candidate));
        return candidate.values_at(std::ranges::min(near, far, {}, &Minimum::value).point);
    }

    std::vector<Sample> sample_of(const FitInputs::Pair& pair) const {
        Sample sample = inputs_.samples[pair.sample];
        if (pair.initial)
            sample.dilution = sample.dilution.with_founders(inputs_.experiment.tubes().initials[*pair.initial].cells);
        return {sample};
    }

    const FitInputs& inputs_;
    std::uint64_t seed_;
    Accuracy accuracy_;
    const FitParameters::Options& options_;
    const std::vector<Candidate>& estimated_;
    Log& log_;
    FinishedItems finished_;
    std::optional<FitResults> ranked_;
    std::size_t threads_;
    std::vector<Item> items_;
    std::size_t swarms_ = 0;  ///< the items of the first stage
};

}  // namespace

std::unique_ptr<Task> make_fit(const FitInputs& inputs, std::uint64_t seed, Accuracy accuracy, const Context& context) {
    return std::make_unique<Fit>(inputs, seed, accuracy, context);
}

}  // namespace vivace::proliferation
