#pragma once

#include <array>
#include <cmath>

#include "vivace/core/scalar.hpp"

namespace vivace {

/// A point or direction in space.
struct Vec3 : std::array<double, 3> {
    friend VIVACE_INLINE Vec3 operator+(const Vec3& a, const Vec3& b) {
        return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
    }
    friend VIVACE_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) {
        return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
    }
    friend VIVACE_INLINE Vec3 operator*(double s, const Vec3& a) { return {{s * a[0], s * a[1], s * a[2]}}; }
    VIVACE_INLINE Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
};

VIVACE_INLINE double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
VIVACE_INLINE double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
VIVACE_INLINE Vec3 normalized(const Vec3& a) { return (1 / norm(a)) * a; }
VIVACE_INLINE Vec3 cross(const Vec3& a, const Vec3& b) {
    return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

}  // namespace vivace
