#include "vivace/models/proliferation/peaks/search.hpp"

#include "vivace/models/proliferation/branching/streams.hpp"
#include "vivace/models/proliferation/experiment/finished_items.hpp"
#include "vivace/models/proliferation/peaks/report.hpp"

namespace vivace::proliferation {
namespace {

class PeakSearch final : public Task {
public:
    PeakSearch(const PeaksParameters& parameters, const Plate& plate, std::uint64_t seed, const Context& context)
        : parameters_(parameters),
          plate_(plate),
          seed_(seed),
          log_(context.log),
          searches_(plate.wells.size() * parameters.starts),
          finished_(context.device.host()) {}

    std::string item_name() const override { return "searches"; }
    std::size_t items() const override { return searches_ + plate_.wells.size(); }
    std::size_t ready(std::size_t done) const override { return done < searches_ ? searches_ : items(); }
    std::size_t batch_size(std::size_t /*first*/) const override { return 32; }

    Results run(std::size_t first, std::size_t end, const Results& done, const Context& context) override {
        const Results& searched = searches(first < searches_ ? 0 : searches_, done);
        Results results(end - first);
        parallel_for(context.device.host(), results.size(), [&](std::size_t i) {
            results[i] = first < searches_ ? search(first + i) : intervals(first + i - searches_, searched);
        });
        return results;
    }

    void conclude(const Results& done, Outcome& outcome) override {
        const Results& searched = searches(searches_, done);
        std::vector<WellResult> findings(plate_.wells.size());
        for (std::size_t w = 0; w < findings.size(); ++w) {
            if (!plate_.wells[w].fit) continue;
            findings[w].best = minima_of(w, searched).front();
            for (const Json& ends : done[searches_ + w]["intervals"])
                findings[w].intervals.push_back({ends[0], ends[1]});
        }
        report_peaks(parameters_, plate_, findings, log_, outcome);
    }

private:
    const Results& searches(std::size_t end, const Results& done) {
        return finished_.up_to(end, done, [&](std::size_t item, const Json& /*stored*/) { return search(item); });
    }

    Json search(std::size_t item) const {
        const std::optional<PeakFit>& fit = plate_.wells[item / parameters_.starts].fit;
        if (!fit) return FinishedItems::stamped({});
        const auto attempt = static_cast<std::uint32_t>(item % parameters_.starts);
        const RandomStream random(seed_, stream::peaks, attempt);
        const Minimum found = fit->search(attempt > 0 ? std::optional(random) : std::nullopt);
        return FinishedItems::stamped({{"point", found.point}, {"misfit", found.value}});
    }

    /// The best first.
    std::vector<Minimum> minima_of(std::size_t well, const Results& searched) const {
        std::vector<Minimum> minima;
        for (const Json& found : std::span(searched).subspan(well * parameters_.starts, parameters_.starts))
            minima.push_back({.point = found["point"], .value = found["misfit"]});
        std::ranges::stable_sort(minima, {}, &Minimum::value);
        return minima;
    }

    Json intervals(std::size_t well, const Results& searched) const {
        Json result;
        if (const std::optional<PeakFit>& fit = plate_.wells[well].fit) {
            for (const auto& [low, high] : fit->intervals(minima_of(well, searched)))
                result["intervals"].push_back({low, high});
        }
        return FinishedItems::stamped(result);
    }

    const PeaksParameters& parameters_;
    const Plate& plate_;
    std::uint64_t seed_;
    Log& log_;
    std::size_t searches_;  ///< the items of the first stage
    FinishedItems finished_;
};

}  // namespace

std::unique_ptr<Task> make_peak_search(const PeaksParameters& parameters, const Plate& plate, std::uint64_t seed,
                                       const Context& context) {
    return std::make_unique<PeakSearch>(parameters, plate, seed, context);
}

}  // namespace vivace::proliferation
