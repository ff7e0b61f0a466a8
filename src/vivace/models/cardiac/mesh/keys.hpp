#pragma once

#include "vivace/core/read_keys.hpp"
#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace::cardiac {

/// A left ventricle between two ellipsoids about the z axis, its apex down and its base cut flat.
struct Ventricle {
    double radius = 7, depth = 17, wall = 3, base = 5;
    std::array<double, 2> helix{60, -60};

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// Two ventricles, with an infarct in the free wall of the left one. Lengths are those at size 1.
struct Heart {
    double size = 1;
    bool scar = true;
    double border = 2, channel = 3.5;

    void declare(Keys& keys);
};

/// The [mesh] table: a file, or a shape to generate.
struct MeshKeys {
    std::optional<std::filesystem::path> file;
    std::optional<std::string> unit, tag_array, fiber_array, sheet_array;
    std::optional<std::vector<double>> box;
    std::optional<Ventricle> ventricle;
    std::optional<Heart> heart;
    std::optional<double> spacing;
    std::optional<Vec3> fiber, sheet;
    std::optional<double> fiber_turn;

    void declare(Keys& keys);
    void check(Problems& problems);
};

}  // namespace vivace::cardiac
