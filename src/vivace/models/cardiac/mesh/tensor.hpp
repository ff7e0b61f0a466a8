#pragma once

#include "vivace/core/vec3.hpp"

namespace vivace::cardiac {

/// A symmetric 3 x 3 matrix, by rows.
struct Tensor : std::array<Vec3, 3> {
    Vec3 operator*(const Vec3& v) const { return {{dot((*this)[0], v), dot((*this)[1], v), dot((*this)[2], v)}}; }
    void add_outer(double weight, const Vec3& v) {
        for (int row = 0; row < 3; ++row) (*this)[row] += (weight * v[row]) * v;
    }
};

}  // namespace vivace::cardiac
