#pragma once

// Whether the code in this build can run on a card.

#include <span>
#include <string>
#include <vector>

namespace vivace::cuda {

/// The compute capabilities that the kernels were compiled for, with 9.0 as 90.
std::vector<int> built_architectures();

/// CUDA's versions are numbered as it numbers them, with 12.4 as 12040.
struct Installation {
    int capability;  ///< of the card
    int driver;      ///< the latest CUDA that the driver knows
    int toolkit;     ///< the CUDA that built this program
};

/// Why code for these architectures cannot run there, in sentences; empty if it can.
std::string why_incompatible(std::span<const int> architectures, const Installation& installed);

}  // namespace vivace::cuda
