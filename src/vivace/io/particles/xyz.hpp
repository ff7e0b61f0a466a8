#pragma once

#include "vivace/io/particles/discs.hpp"

namespace vivace {

/// A frame in the extended XYZ format, which has no bonds. A file is such frames end to end.
std::string to_xyz(const DiscFrame& frame);

}  // namespace vivace
