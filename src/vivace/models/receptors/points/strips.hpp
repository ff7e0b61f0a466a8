#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// Points sorted into horizontal strips, and by x within each. Those within a long reach of another then lie in a few
/// runs of memory, with few others among them. Where the window wraps round, the strips also hold its images.
class Strips {
public:
    /// The reach is at most half of the shorter side.
    Strips(const Membrane& window, double reach, const std::vector<Vec2>& points)
        : reach_(reach), height_(std::max(reach / 4, window.size[1] / static_cast<double>(points.size() + 1))) {
        std::vector<std::tuple<std::size_t, double, double, bool>> sorted;
        const int images = window.periodic() ? 1 : 0;
        for (const Vec2& point : points) {
            for (int up = -images; up <= images; ++up) {
                for (int right = -images; right <= images; ++right) {
                    const double x = point.x + right * window.size[0];
                    const double y = point.y + up * window.size[1];
                    if (x < -reach || y < -reach || x > window.size[0] + reach || y > window.size[1] + reach) continue;
                    sorted.emplace_back(strip_of(y), x, y, up != 0 || right != 0);
                }
            }
        }
        std::sort(sorted.begin(), sorted.end());
        for (const auto& [strip, x, y, is_image] : sorted) {
            starts_.resize(strip + 1, points_.size());
            if (!is_image) originals_.push_back(points_.size());
            points_.push_back({x, y});
        }
        starts_.push_back(points_.size());
    }

    /// The places of the points that are no images.
    std::span<const std::size_t> originals() const { return originals_; }
    Vec2 operator[](std::size_t place) const { return points_[place]; }

    /// Calls `visit(way, distance)` for each point within the reach, from the place `first` on.
    template <class Visit> void each_near(Vec2 center, std::size_t first, const Visit& visit) const {
        const std::size_t end = std::min(strip_of(center.y + reach_) + 1, starts_.size() - 1);
        for (std::size_t strip = strip_of(center.y - reach_); strip < end; ++strip) {
            if (starts_[strip + 1] <= first) continue;
            const double bottom = static_cast<double>(strip) * height_ - reach_;
            const double gap = std::max({0.0, bottom - center.y, center.y - bottom - height_});
            const double half_chord = std::sqrt(std::max(0.0, reach_ * reach_ - gap * gap)) + 1e-6 * reach_;
            const std::span run(points_.data() + std::max(starts_[strip], first), points_.data() + starts_[strip + 1]);
            for (auto point = std::ranges::lower_bound(run, center.x - half_chord, {}, &Vec2::x);
                 point != run.end() && point->x <= center.x + half_chord; ++point) {
                const Vec2 displacement{point->x - center.x, point->y - center.y};
                const double squared = displacement.x * displacement.x + displacement.y * displacement.y;
                if (squared <= reach_ * reach_) visit(displacement, std::sqrt(squared));
            }
        }
    }

private:
    std::size_t strip_of(double y) const { return static_cast<std::size_t>(std::max(y + reach_, 0.0) / height_); }

    double reach_, height_;
    std::vector<Vec2> points_;
    std::vector<std::size_t> starts_, originals_;
};

}  // namespace vivace::receptors
