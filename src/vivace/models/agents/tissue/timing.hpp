#pragma once

#include <exception>

#include "vivace/core/log.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

/// Wall time on this rank. `waiting` is the vote after each step, which ends when the slowest rank or the GPU is done.
/// The step's halo is in flight meanwhile.
struct Timing {
    enum Part { substances, phenotype, lists, forces, contacts, motion, halo, waiting, parts };
    static constexpr std::array names{"substances",     "phenotype", "neighbor lists",      "forces",
                                      "contact events", "motion",    "halos and migration", "waiting for the slowest"};
    std::array<double, parts> seconds{};
    double cell_steps = 0, list_builds = 0, rebalances = 0;

    void operator+=(const Timing& other) {
        for (int part = 0; part < parts; ++part) seconds[part] += other.seconds[part];
        cell_steps += other.cell_steps;
        list_builds += other.list_builds;
        rebalances += other.rebalances;
    }
};

/// Adds its own lifetime, and that of the kernels launched in it, to `seconds`.
class Timer {
public:
    Timer(double& seconds, const Cells& cells) : seconds_(seconds), cells_(cells) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() noexcept(false) {
        // With few cells, waiting for a GPU would take longer than its work.
        if (std::uncaught_exceptions() == 0 && cells_.size() > 100'000) cells_.device().synchronize();
        seconds_ += watch_.seconds();
    }

private:
    double& seconds_;
    const Cells& cells_;
    Stopwatch watch_;
};

}  // namespace vivace::agents
