#pragma once

// The part of a measured table to keep.

#include "vivace/core/read_keys.hpp"
#include "vivace/models/receptors/points/window.hpp"

namespace vivace::receptors {

/// Left, bottom, right and top.
using Bounds = std::array<double, 4>;

struct Region {
    Shape shape;
    Bounds bounds;
};

struct RegionKeys {
    struct Mask {
        std::filesystem::path file;
        double pixel_size = 0;
        void declare(Keys& keys);
    };

    std::optional<Bounds> window;
    std::optional<std::vector<std::array<double, 3>>> discs;
    std::optional<std::vector<std::vector<std::array<double, 2>>>> polygons;
    std::optional<Mask> mask;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// The union of the discs, the polygons and the mask, within any `window`; nothing without them.
    /// Throws InputError.
    std::optional<Region> region() const;
};

}  // namespace vivace::receptors
