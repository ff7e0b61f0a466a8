#pragma once

#include <set>

#include "vivace/io/text/csv.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// How far through a step from `before` to `after` the voltage passed `level`.
inline double crossing(double before, double after, double level) { return (level - before) / (after - before); }

/// The traces and the beats of a case's probes, from the voltage of their unknowns at every step.
class Probes {
public:
    struct Beats {
        std::vector<double> activation, repolarization, duration;  ///< one for each beat, as far as it has come
    };

    /// `unknowns` has those of each probe.
    Probes(const TissueKeys& keys, const std::vector<std::vector<std::int32_t>>& unknowns);

    /// All the probes' unknowns, in the order that add() takes their samples.
    const std::vector<std::int32_t>& sampled() const { return sampled_; }
    void add(const Monodomain::Samples& samples, std::int64_t first_step);

    Beats beats(std::size_t probe) const;
    const Series& traces() const { return traces_; }

    void state(Archive& archive);

private:
    void note_step(std::size_t sample, double before, double after, std::int64_t step);

    const TissueKeys& keys_;
    std::vector<std::int32_t> sampled_;
    std::vector<std::size_t> first_{0};           // each probe's place in sampled_
    std::vector<std::vector<double>> crossings_;  // of each sampled unknown: up, down, up, ...
    std::set<std::size_t> weak_;                  // those whose latest rise has passed only the lower level
    Series traces_;
};

}  // namespace vivace::cardiac
