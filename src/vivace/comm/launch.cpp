#include "vivace/comm/launch.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace vivace {

bool under_launcher() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace vivace
