#include <cstdio>
#include <cstdlib>

#include "vivace/comm/launch.hpp"
#include "vivace/core/error.hpp"

namespace vivace {

Launch::Launch() {
    if (!under_launcher()) return;
    const auto status = static_cast<int>(Exit::bad_input);
    fail("error: this program was built without MPI. Start it without a launcher, or build it with MPI.", status);
    std::exit(status);
}

Launch::~Launch() = default;

void Launch::fail(const std::string& message, int /*status*/) const { std::fputs((message + "\n").c_str(), stderr); }

bool Launch::takes_gpu_memory() { return false; }

std::string Launch::library() { return ""; }

}  // namespace vivace
