#pragma once

// The task `simulate`.

#include "vivace/engine/case/case.hpp"
#include "vivace/models/receptors/dynamics/method.hpp"
#include "vivace/models/receptors/output/units.hpp"
#include "vivace/models/receptors/points/spatial.hpp"
#include "vivace/models/receptors/points/start_table.hpp"
#include "vivace/models/receptors/system/keys.hpp"

namespace vivace::receptors {

struct SimulateCase final : Case {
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
        std::optional<double> average_from, frames_every;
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

    // Known after prepare():
    System system;
    Method method;
    StartTable start_table;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    bool gains_from_gpu() const override;
    void migrate_stored(Json& stored) const override;
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    /// Replicas are dealt to the ranks in order, and the root has the first.
    int first_replica(int rank, int ranks) const {
        return static_cast<int>((std::int64_t{replicas} * rank + ranks - 1) / ranks);
    }

private:
    void build_system(Problems& problems, Log& log);
    void check_stored_species(Problems& problems) const;
    void choose_method(Problems& problems, Log& log);
};

}  // namespace vivace::receptors
