#pragma once

#include "vivace/device/buffer.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/observables.hpp"
#include "vivace/models/proliferation/lineages/fold.hpp"

namespace vivace::proliferation {

/// One simulation, or a part of one.
struct SimulationRequest {
    const PopulationModel* model;
    std::uint32_t replica = 0;
    std::uint32_t part = 0, parts = 1;  ///< of the founders
};

/// Grows every founder's tree. Counts are the same on any device and however the work is split.
class LineageSimulator {
public:
    enum class Traversal { best, depth_first };

    /// All population models will have this label.
    LineageSimulator(const Dilution& dilution, const Label& label, std::uint64_t seed, Accuracy accuracy,
                     Device device);

    /// Each request's cells in bins. It is one launch for all, whose population models have equally many populations.
    std::vector<Observables> grow(std::span<const SimulationRequest> requests, Traversal traversal = Traversal::best);

    /// The cells of one of the requests that were last grown, by population, row of founders and generation.
    using Counts = std::vector<std::uint64_t>;
    Counts counts(std::size_t request) const;

    /// For each population, its cells at their sharp levels.
    std::vector<Histogram> levels(const Counts& counts, std::size_t populations) const;

    /// The counters for one population of one request.
    std::size_t counters() const { return places_.size(); }
    std::uint32_t founders() const { return founders_; }

private:
    /// What one counter's cells are.
    struct Place {
        double level;
        int generation;
        std::vector<double> chances;  ///< if levels are blurred: of each bin, and of none
    };
    template <class Real> void launch(std::span<const SimulationRequest> requests, Traversal traversal);
    /// For each request and population, the cells in each bin and then in each generation.
    std::vector<std::uint64_t> sum_sharp(std::size_t requests);
    std::vector<std::uint64_t> sum_blurred(std::span<const SimulationRequest> requests) const;
    std::size_t sums_each() const { return bins_ + last_generation_ + 1; }

    double time_;
    std::size_t bins_;
    std::uint64_t seed_;
    Accuracy accuracy_;
    Device device_;
    std::uint32_t founders_ = 0;
    int last_generation_;
    std::vector<Place> places_;
    Buffer<std::uint32_t> first_founder_, first_counter_;
    Buffer<FoldCounts::Slots> slots_;  ///< none if levels are blurred
    std::size_t populations_ = 0;
    Buffer<std::uint64_t> counts_, sums_;
};

/// Notes what cannot be simulated, and returns the divisions to expect.
double check_simulation(const PopulationModel& model, const Dilution& dilution, Problems& problems);

}  // namespace vivace::proliferation
