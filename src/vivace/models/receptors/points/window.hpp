#pragma once

// A window of observation of any shape, and the edge correction that it needs.

#include <algorithm>
#include <cmath>
#include <functional>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// Where a horizontal line lies in a shape: intervals of x that ascend and do not overlap.
using Chords = std::vector<std::array<double, 2>>;

/// The chords of a shape at each y.
using Shape = std::function<Chords(double y)>;

/// The union of any intervals.
Chords joined(Chords intervals);

/// A shape as a stack of thin rows, each with its chords.
class Window {
public:
    /// The shape from `bottom` to `top`, in so many rows.
    Window(const Shape& shape, double bottom, double top, int rows);

    /// The rectangle between two corners.
    static Window rectangle(Vec2 low, Vec2 high);

    double area() const { return area_; }
    bool contains(Vec2 point) const;

    /// The set covariance |W ∩ (W + shift)|.
    double covariance(Vec2 shift) const;

    /// The ends of the chords in about `rows` of the rows, for a drawing.
    std::vector<Vec2> edge(int rows) const;

private:
    double shared_length(double right, std::size_t up) const;

    double bottom_, row_height_, area_ = 0;
    std::vector<Chords> rows_;
};

/// The translation correction of Ohser and Stoyan (1981): a pair at the offset d weighs |W| / |W ∩ (W + d)|.
/// The covariance is tabulated by distance and direction. At distances that hardly fit into the window in some
/// direction, as across a thin process of a cell, its mean over the directions serves: their isotropic correction.
class EdgeCorrection {
public:
    EdgeCorrection(const Window& window, double reach);

    /// `distance` is the length of `offset`, and at most the reach.
    double weight(Vec2 offset, double distance) const {
        if (distance == 0) return 1;
        const double t = (offset.y < 0 ? -offset.x : offset.x) / (std::abs(offset.x) + std::abs(offset.y));
        const double u = distance * per_nm_;
        const double v = (t + 1) / 2 * directions;
        const int i = std::min(static_cast<int>(u), distances - 1);
        const int j = std::min(static_cast<int>(v), directions - 1);
        const auto along = [&](const auto& ring) { return ring[j] + (v - j) * (ring[j + 1] - ring[j]); };
        const double near = along(covariance_[i]);
        const double covariance = near + (u - i) * (along(covariance_[i + 1]) - near);
        return area_ / std::max(covariance, 1e-3 * area_);
    }

private:
    static constexpr int distances = 64, directions = 32;

    double area_, per_nm_;
    std::vector<std::array<double, directions + 1>> covariance_;
};

}  // namespace vivace::receptors
