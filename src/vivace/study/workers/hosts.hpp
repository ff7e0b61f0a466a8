#pragma once

// Where a pool's workers live: on this machine, on MPI's ranks, or on a Ray cluster. A host only starts them and
// carries their packets; what runs where is the pool's decision alone.

#include "vivace/engine/context/context.hpp"
#include "vivace/study/workers/channel.hpp"

namespace vivace {

/// A place for one worker.
struct Seat {
    std::string device;
    int threads;       ///< while every seat is taken
    int most_threads;  ///< while its neighbors are empty
};

class WorkerHost {
public:
    virtual ~WorkerHost() = default;

    /// Asked once. Seats that come early in the list lie far apart.
    virtual std::vector<Seat> seats(bool gains_from_gpu) = 0;

    /// Delivers packets, and returns those that come back within about so many seconds.
    virtual Packets exchange(const Packets& outgoing, double seconds) = 0;
};

struct HostOptions {
    std::vector<std::string> command;  ///< of a worker, less its device
    std::string device = "auto";
    int threads = 1;
    int rank_on_host = 0, ranks_on_host = 1;
    bool one_at_a_time = false;  ///< or else a run on each core, or on each GPU
};

std::unique_ptr<WorkerHost> local_host(HostOptions options);

/// Runs `work` on the root, with a host that has every rank's seats. Collective.
void with_rank_host(const HostOptions& options, const Communicator& ranks,
                    const std::function<void(WorkerHost&)>& work);

/// `driver` is the command of python/vivace/_ray/workers.py, which is started once a worker is wanted.
std::unique_ptr<WorkerHost> ray_host(HostOptions options, std::vector<std::string> driver);

}  // namespace vivace
