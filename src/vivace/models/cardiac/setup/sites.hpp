#pragma once

// From places in a case to unknowns.

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// The unknowns that a stimulus reaches; perhaps none.
std::vector<std::int32_t> select_unknowns(const Discretization& tissue, const Stimulus& stimulus);

/// Those within a distance of a point.
std::vector<std::int32_t> unknowns_near(const Discretization& tissue, const Vec3& point, double radius);

/// Those nearest a point: several, where they tie.
std::vector<std::int32_t> nearest_unknowns(const Discretization& tissue, const Vec3& point);

}  // namespace vivace::cardiac
