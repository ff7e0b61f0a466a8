#include "vivace/comm/launch.hpp"

#include <algorithm>
#include <cstdlib>
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace {

void Launch::require_joined() const {
    if (world().size() > 1) return;
    const auto* variable =
        std::ranges::find_if(task_count_variables, [](const char* name) { return std::getenv(name) != nullptr; });
    if (variable == task_count_variables.end()) return;
    const bool by_srun = std::string_view(*variable).starts_with("SLURM");
    const char* count = std::getenv(*variable);
    const std::int64_t tasks = count == nullptr ? 1 : parse_number<std::int64_t>(count).value_or(1);
    if (tasks <= 1 || (by_srun && std::getenv("SLURM_PTY_PORT") != nullptr)) return;  // `srun --pty` gives one shell
    throw InputError(
        "{} started {} tasks, but MPI has not joined them, so each would do all the work alone. {} If each task is "
        "meant to run a case of its own, unset {}.",
        by_srun ? "srun" : "the launcher", tasks,
        library().empty() ? "Build Vivace with MPI."
                          : fmt::format("Use {}the mpirun of {}.", by_srun ? "srun --mpi=pmix, or " : "", library()),
        *variable);
}

bool under_launcher() {
    return std::ranges::any_of(launcher_variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace vivace
