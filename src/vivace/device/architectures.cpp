#include "vivace/device/architectures.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vivace::cuda {

// Machine code runs on later cards of its own major version. For any other later card the driver translates the PTX,
// which it can do only if it is no older than the compiler.
std::string why_incompatible(std::span<const int> architectures, const Installation& installed) {
    const int card = installed.capability;
    const int oldest = std::ranges::min(architectures);
    if (card < oldest) {
        return fmt::format(
            "the GPU has compute capability {}.{}, and this build needs {}.{} or later. Build Vivace with "
            "-DCMAKE_CUDA_ARCHITECTURES={} and a CUDA that knows that card.",
            card / 10, card % 10, oldest / 10, oldest % 10, card);
    }
    const auto runs_as_it_is = [&](int built) { return built / 10 == card / 10 && built <= card; };
    if (std::ranges::any_of(architectures, runs_as_it_is) || installed.driver >= installed.toolkit) return "";
    return fmt::format(
        "the GPU's driver knows CUDA {}.{}, and cannot translate this build's code from CUDA {}.{}. Update the driver, "
        "or build Vivace with -DCMAKE_CUDA_ARCHITECTURES={}.",
        installed.driver / 1000, installed.driver % 1000 / 10, installed.toolkit / 1000, installed.toolkit % 1000 / 10,
        card);
}

}  // namespace vivace::cuda
