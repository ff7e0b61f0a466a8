#pragma once

#include "vivace/device/buffer.hpp"
#include "vivace/engine/case.hpp"
#include "vivace/models/proliferation/census.hpp"

namespace vivace::proliferation {

/// One simulation, or a part of one.
struct Planting {
    const Hypothesis* hypothesis;
    std::uint32_t replica = 0;
    std::uint32_t part = 0, parts = 1;  ///< of the founders
};

/// Grows every founder's tree. Counts are the same on any device and however the work is split.
class Forest {
public:
    enum class Traversal { best, depth_first };

    /// All hypotheses will have this label.
    Forest(const Dilution& dilution, const Label& label, std::uint64_t seed, Accuracy accuracy, Device device);

    /// Cells by planting, population, row of founders and generation.
    using Counts = std::vector<std::uint64_t>;

    /// One launch for all plantings, whose hypotheses have equally many populations.
    Counts grow(std::span<const Planting> plantings, Traversal traversal = Traversal::best);

    /// Each planting's cells in bins.
    std::vector<Census> censuses(std::span<const Planting> plantings, const Counts& counts) const;

    /// For each population of the first planting, its cells at their sharp levels.
    std::vector<Histogram> levels(const Counts& counts, std::size_t populations) const;

    /// The counters for one population of one planting.
    std::size_t counters() const { return places_.size(); }
    std::uint32_t founders() const { return founders_; }

private:
    /// What one counter's cells are.
    struct Place {
        double level;
        int generation;
        std::uint32_t bin;
        std::vector<double> chances;  ///< in place of the bin, if levels are blurred: of each bin, and of none
    };
    template <class Real> void launch(std::span<const Planting> plantings, Traversal traversal);

    double time_;
    std::size_t bins_;
    std::uint64_t seed_;
    Accuracy accuracy_;
    Device device_;
    std::uint32_t founders_ = 0;
    int last_generation_;
    std::vector<Place> places_;
    Buffer<std::uint32_t> first_founder_, first_counter_;
    Buffer<std::uint64_t> counts_;
};

/// Notes what cannot be simulated, and returns the divisions to expect.
double check_simulation(const Hypothesis& hypothesis, const Dilution& dilution, Problems& problems);

}  // namespace vivace::proliferation
