#pragma once

// The 17 standard segments of the left ventricle, and the bull's-eye map of them.

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/cardiac/mesh/anatomy.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// Those of the segments, in their usual order; for two ventricles, also the right one's apex and outflow tract.
std::vector<std::string> standard_site_names(bool two_ventricles);

/// The conducting node of the inner wall that is nearest that site's place; none if that wall has none.
std::optional<Vec3> standard_site(const std::string& name, const Anatomy& anatomy, const Discretization& tissue);

/// The ventricle seen from its apex, which is at the center, with the base at radius 1, the anterior wall at the top
/// and the septum on the left.
std::array<double, 2> on_bulls_eye(const Anatomy& anatomy, const Vec3& point);

/// The segments' borders on that map.
Curve bulls_eye_outline();

}  // namespace vivace::cardiac
