#pragma once

#include <set>

#include "vivace/core/vec3.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/cardiac/observe/thresholds.hpp"

namespace vivace::cardiac {

struct Probe {
    std::string name;
    Vec3 at{};
    void declare(Keys& keys);
};

/// The voltage of each sampled unknown in mV, at the first step of a stretch and after each.
using VoltageSamples = std::vector<std::vector<double>>;

/// The traces and the beats of a case's probes, from the voltage of their unknowns at every step.
class Probes {
public:
    struct Beats {
        std::vector<double> activation, repolarization, duration;  ///< one for each beat, as far as it has come
    };

    /// `unknowns` has those of each probe.
    Probes(std::span<const Probe> probes, const std::vector<std::vector<std::int32_t>>& unknowns,
           const Thresholds& levels, double dt, double trace_every);

    /// All the probes' unknowns, in the order that add() takes their samples.
    const std::vector<std::int32_t>& sampled() const { return sampled_; }
    void add(const VoltageSamples& samples, std::int64_t first_step);

    Beats beats(std::size_t probe) const;
    const Series& traces() const { return traces_; }

    void state(Archive& archive);

private:
    void note_step(std::size_t sample, double before, double after, std::int64_t step);

    Thresholds levels_;
    double dt_;
    std::int64_t trace_stride_;  // the steps between rows
    std::vector<std::int32_t> sampled_;
    std::vector<std::size_t> first_{0};           // each probe's place in sampled_
    std::vector<std::vector<double>> crossings_;  // of each sampled unknown: up, down, up, ...
    std::set<std::size_t> weak_;                  // those whose latest rise has passed only the lower level
    Series traces_;
};

}  // namespace vivace::cardiac
