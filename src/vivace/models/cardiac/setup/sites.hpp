#pragma once

// From places in a case to unknowns.

#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// A part of the tissue, as a case names it.
struct Place {
    struct Box {
        Vec3 min{}, max{};
        void declare(Keys& keys);
    };
    struct Ball {
        Vec3 center{};
        double radius = 0;
        void declare(Keys& keys);
    };
    std::optional<Box> box;
    std::optional<Ball> ball;
    std::optional<std::filesystem::path> nodes;
    std::optional<int> tag, surface;

    /// Adds its keys to those of the table that it is in.
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// The unknowns there; perhaps none.
std::vector<std::int32_t> select_unknowns(const Discretization& tissue, const Place& place);

/// Those within a distance of a point.
std::vector<std::int32_t> unknowns_near(const Discretization& tissue, const Vec3& point, double radius);

/// Those nearest a point: several, where they tie.
std::vector<std::int32_t> nearest_unknowns(const Discretization& tissue, const Vec3& point);

}  // namespace vivace::cardiac
