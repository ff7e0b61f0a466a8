#pragma once

#include "vivace/core/read_keys.hpp"
#include "vivace/core/vec3.hpp"

namespace vivace::tumor {

struct Cuboid {
    std::vector<double> center, half;
    void declare(Keys& keys);
};

struct Ball {
    std::vector<double> center;
    double radius = 0;
    void declare(Keys& keys);
};

struct Labels {
    std::vector<int> viable, dead;
    void declare(Keys& keys);
};

/// An [[initial]] table.
struct Region {
    std::optional<Cuboid> box;
    std::optional<Ball> ball;
    std::optional<std::filesystem::path> image, cells;
    std::optional<Labels> labels;
    double dead = 0, vessels = 0;

    bool is_mask() const { return image || cells; }

    void declare(Keys& keys);
    void check(Problems& problems) const;

    // Of a box or a ball.
    Vec3 center() const;
    /// Half its length along each axis.
    Vec3 half() const;
    /// To its surface; negative within.
    double distance(const Vec3& point) const;
    /// Of all points whose distance is below `offset`.
    double volume(double offset) const;
};

/// Whether an image's value is one of these labels.
bool is_labeled(const std::vector<int>& labels, float value);

}  // namespace vivace::tumor
