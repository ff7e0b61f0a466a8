#pragma once

#include "vivace/io/images/nifti.hpp"

namespace vivace {

/// The volumes that are in the mask only and in the run only, over the sum of both tumors'; then Dice's coefficient.
/// The first two count the run's soft edge by its share of tumor, which gives the polish a slope to follow.
/// Beyond its own box the mask has no tumor, so it may be cropped.
std::vector<double> overlap(const Image& mask, const std::filesystem::path& folder);

}  // namespace vivace
