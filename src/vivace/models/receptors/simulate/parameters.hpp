#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/receptors/dynamics/method.hpp"
#include "vivace/models/receptors/points/spatial.hpp"
#include "vivace/models/receptors/points/start_table.hpp"
#include "vivace/models/receptors/system/keys.hpp"

namespace vivace::receptors {

/// The keys of the task `simulate`.
struct SimulateParameters {
    struct TimeKeys {
        double end = 0;
        std::optional<double> step;
        void declare(Keys& keys);
    };
    struct NumericsKeys {
        Integrator integrator = Integrator::leimkuhler_matthews;
        std::optional<Scheme> scheme;
        std::optional<Precision> precision;
        std::optional<double> safety;
        std::optional<int> span, levels;
        void declare(Keys& keys);
    };
    struct MicroscopeKeys {
        double labeled = 0.6, precision = 15;
        void declare(Keys& keys);
    };
    struct OutputKeys : TimedOutput {
        std::optional<double> average_from;
        std::vector<std::string> trajectory{"gsd"};
        OutputKeys() : TimedOutput("us", {}, {}) {}
        void declare(Keys& keys);
    };

    int replicas = 1;
    std::optional<int> cluster_sizes;
    SystemKeys system_keys;
    std::optional<StartKeys> start_keys;
    TimeKeys time;
    NumericsKeys numerics;
    SpatialKeys spatial;
    MicroscopeKeys microscope;
    OutputKeys output;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// Replicas are dealt to the ranks in order, and the root has the first.
    int first_replica(int rank, int ranks) const {
        return static_cast<int>((std::int64_t{replicas} * rank + ranks - 1) / ranks);
    }
};

}  // namespace vivace::receptors
