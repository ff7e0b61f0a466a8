#pragma once

// Points as pixels, for the morphology that finds their outline.

#include <algorithm>
#include <cmath>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// The smallest rectangle around some points.
struct Extent {
    Extent() = default;
    explicit Extent(const std::vector<Vec2>& points) {
        for (const Vec2& point : points) add(point);
    }

    void add(Vec2 point) {
        low = {std::min(low.x, point.x), std::min(low.y, point.y)};
        high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
    bool contains(Vec2 point) const {
        return low.x <= point.x && point.x <= high.x && low.y <= point.y && point.y <= high.y;
    }
    double width() const { return high.x - low.x; }
    double height() const { return high.y - low.y; }
    double longer_side() const { return std::max(width(), height()); }
    double diagonal() const { return std::sqrt(width() * width() + height() * height()); }

    Vec2 low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};
};

/// Square pixels over an extent and a margin around it.
struct Raster {
    static constexpr int finest = 2048;  ///< pixels along a side

    Raster(const Extent& extent, double margin, double wanted_pixel);

    int size() const { return columns * rows; }
    int row_of(double y) const { return static_cast<int>((y - corner.y) / pixel); }
    int index_of(Vec2 point) const {
        return row_of(point.y) * columns + static_cast<int>((point.x - corner.x) / pixel);
    }

    double pixel;
    Vec2 corner;
    int columns, rows;
};

/// The sets of marked pixels that touch.
struct Patches {
    Patches(std::vector<char> marked, const Raster& raster);

    std::vector<int> labels;  ///< of the marked pixels, from 0 on
    int count = 0;
};

/// Each pixel's distance in nm to the nearest marked one, by the exact transform of Felzenszwalb and Huttenlocher
/// (2012).
std::vector<float> distance_transform(const std::vector<char>& marked, const Raster& raster);

}  // namespace vivace::receptors
