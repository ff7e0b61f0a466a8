#pragma once

#include "vivace/device/device.hpp"
#include "vivace/models/cardiac/mesh/keys.hpp"

namespace vivace::cardiac {

namespace heart_tag {
inline constexpr int healthy = 1, border = 2, scar = 3, channel = 4, mouth = 5;
}

/// The cubes of a lattice that lie in the muscle. The apex points down, and the right ventricle lies toward -x.
/// It has the surfaces 1 "endo", 2 "epi", 3 "base" and 4 "right_endo", and no fibers.
Mesh generate_heart(const Heart& shape, double spacing, Device device = Device::cpu());

}  // namespace vivace::cardiac
