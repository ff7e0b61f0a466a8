#pragma once

#include <memory>
#include <span>

#include "vivace/device/device.hpp"
#include "vivace/models/receptors/dynamics/counts.hpp"
#include "vivace/models/receptors/dynamics/method.hpp"
#include "vivace/models/receptors/dynamics/step_counters.hpp"

namespace vivace {
class Archive;
}

namespace vivace::receptors {

/// Some of a system's replicas on one device. A replica's path depends on the seed and on its number, and on
/// nothing else: not on the device, its threads, or the replicas beside it.
class Ensemble {
public:
    /// Whether threads work apart, on replicas of their own, or all together.
    enum class Teaming { automatic, apart, together };

    struct Options {
        int replicas = 1;
        std::uint64_t seed = 1;
        int first_replica = 0;
        int sizes = 12;  ///< of CountLayout
        Teaming teaming = Teaming::automatic;
    };

    static std::unique_ptr<Ensemble> make(const System& system, const Method& method, const Options& options,
                                          Device device);
    static double bytes_needed(const System& system, const Method& method, int replicas);
    virtual ~Ensemble() = default;

    /// Replicas are numbered from 0 here.
    virtual void place(int replica, std::span<const Pose> poses) = 0;
    virtual std::vector<Pose> poses(int replica) const = 0;

    /// Moves by whole top spans, and a shorter one if need be, from one count of steps to another.
    virtual StepCounters advance(std::int64_t from, std::int64_t to) = 0;

    virtual CountLayout layout() const = 0;
    /// A row for each replica.
    virtual std::vector<std::int64_t> count() = 0;

    virtual void state(Archive& archive) = 0;
};

}  // namespace vivace::receptors
