#pragma once

// Ripley's K (Ripley 1976) and the pair correlation g, for n points in a window W:
//
//     K(r) = |W| / (n (n - 1)) sum over i != j of w_ij [d_ij <= r],    H = sqrt(K/pi) - r,    g = (dK/dr) / (2 pi r).
//
// K is in nm^2 and H in nm. The weight w is the translation correction of window.hpp, or 1 where the window wraps
// round.

#include "vivace/core/read_keys.hpp"
#include "vivace/device/device.hpp"
#include "vivace/models/receptors/points/window.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::receptors {

/// The [spatial] table.
struct SpatialKeys {
    std::vector<std::string> of, around;
    std::vector<double> radii;

    void declare(Keys& keys);
    /// Checks the names against those that there are, and the radii against the window. Radii default to 50 even
    /// ones up to `usual_reach`, or as far as the window allows.
    void fill_defaults(const std::vector<std::string>& names, const Membrane& window, double usual_reach,
                       Problems& problems);

    bool is_counted(const std::string& name) const;
    bool is_center(const std::string& name) const;
};

/// At each radius; NaN with fewer than two points. Random points have h = 0 and g = 1.
struct Ripley {
    std::vector<double> k;
    std::vector<double> h;  ///< sqrt(k / pi) - r
    std::vector<double> g;  ///< in the ring from the radius before
};

/// Of `points` around `centers`, which are other points; or, with no list of those, around each other.
/// A window with edges weighs a pair by the inverse of the share of its placements that fit in. With a `shape`, the
/// window is that, and the rectangle only holds the points.
Ripley ripley(const Membrane& window, const std::vector<Vec2>& points, const std::vector<Vec2>* centers,
              const std::vector<double>& radii, const std::optional<Window>& shape = {}, Device device = Device::cpu());

/// What a localization microscope makes of the points: it finds some, each with a Gaussian error.
std::vector<Vec2> as_imaged(const Membrane& window, const std::vector<Vec2>& points, double share_found,
                            double precision, RandomStream& random);

}  // namespace vivace::receptors
