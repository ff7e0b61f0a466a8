#pragma once

#include <array>
#include <string>

#include "vivace/comm/communicator.hpp"

namespace vivace {

/// The processes that were started together: MPI's world under mpirun or srun, and otherwise this one alone.
/// A program makes one, first of all.
class Launch {
public:
    Launch();
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch();

    const Communicator& world() const { return world_ ? *world_ : serial(); }
    int rank_on_host() const { return rank_on_host_; }
    int ranks_on_host() const { return ranks_on_host_; }

    /// Throws InputError if a launcher has started several tasks, and this one is alone in its world.
    void require_joined() const;

    /// Prints a failure once. Where the other ranks do not fail too, it ends them all, so that none waits for ever.
    void fail(const std::string& message, int status) const;

    /// The MPI library, or "" in a build without one.
    static std::string library();
    /// Whether MPI runs, and can send from and receive into a GPU's memory.
    static bool takes_gpu_memory();

private:
    std::unique_ptr<Communicator> world_;
    int rank_on_host_ = 0;
    int ranks_on_host_ = 1;
};

/// What an MPI launcher sets in the environment of a rank.
inline constexpr std::array launcher_variables{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"};

/// Where launchers say how many tasks they have started, the innermost launcher first.
inline constexpr std::array task_count_variables{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                                 "SLURM_STEP_NUM_TASKS"};

/// Whether this process was started by an MPI launcher. Starting MPI costs a run on its own half a second.
bool under_launcher();

}  // namespace vivace
