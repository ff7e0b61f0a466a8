#pragma once

#include "vivace/models/cardiac/mesh/anatomy.hpp"

namespace vivace::cardiac {

inline constexpr std::array electrode_names{"RA", "LA", "LL", "V1", "V2", "V3", "V4", "V5", "V6"};
inline constexpr std::array lead_names{"I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6"};

struct EcgKeys {
    Named<Vec3> electrodes;
    double every = 1, conductivity = 0.7;
    void declare(Keys& keys);
};

/// RA, LA, LL and V1 to V6, on a typical torso that is turned and scaled to fit the heart.
Named<Vec3> standard_electrodes(const Anatomy& anatomy);

}  // namespace vivace::cardiac
