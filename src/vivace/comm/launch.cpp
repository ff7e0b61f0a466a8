#include "vivace/comm/launch.hpp"

#include <algorithm>
#include <cstdlib>

namespace vivace {

bool under_launcher() {
    return std::ranges::any_of(launcher_variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace vivace
