#include "vivace/models/tumor/setup/region.hpp"

#include <algorithm>
#include <bit>

#include "vivace/models/tumor/grid/domain.hpp"

namespace vivace::tumor {
namespace {

Vec3 point_of(const std::vector<double>& coordinates) {
    Vec3 point{};
    std::ranges::copy(coordinates, point.begin());
    return point;
}

}  // namespace

bool is_labeled(const std::vector<int>& labels, float value) {
    return std::ranges::any_of(labels, [&](int label) { return std::round(value) == static_cast<float>(label); });
}

void Cuboid::declare(Keys& keys) {
    keys.add("center", center, "A number for each axis.").unit("mm").required().or_single();
    keys.add("half", half, "Half its length along each axis.").unit("mm").above(0).required().or_single();
}

void Ball::declare(Keys& keys) {
    keys.add("center", center, "A number for each axis.").unit("mm").required().or_single();
    keys.add("radius", radius, "Of the ball.").unit("mm").above(0).required();
}

void Labels::declare(Keys& keys) {
    keys.add("viable", viable, "The labels of living tumor.").or_single();
    keys.add("dead", dead, "The labels of necrosis.").or_single();
}

void Region::declare(Keys& keys) {
    keys.add("box", box, "A box of tumor.");
    keys.add("ball", ball, "A ball of tumor.");
    keys.add("image", image, "A NIfTI segmentation. The grid takes its axes, and is centered on its tumor.");
    keys.add("cells", cells,
             "A table of cells with x, y, z (um), volume (um^3) and perhaps phase, as the agents model writes it. A "
             "heading may state another unit. It is treated as an image, and the tumor has the cells' volume.");
    keys.add("labels", labels, "Which of the image's labels are tumor; a plain list means viable.").shorthand("viable");
    keys.add("dead", dead, "The share of the region's cells that are dead.").at_least(0).at_most(1);
    keys.add("vessels", vessels, "The density of vessels inside it, as a share of the host's.").at_least(0).at_most(1);
}

void Region::check(Problems& problems) const {
    if (int{box.has_value()} + int{ball.has_value()} + int{image.has_value()} + int{cells.has_value()} != 1) {
        problems.add("", "must have one of box, ball, image and cells.");
    }
    if (!labels) return;
    if (!image) problems.add("labels", "needs an image.");
    for (const int label : labels->dead) {
        if (is_labeled(labels->viable, static_cast<float>(label)))
            problems.add("labels", "calls {} both viable and dead.", label);
    }
}

Vec3 Region::center() const { return point_of(box ? box->center : ball->center); }

Vec3 Region::half() const { return point_of(box ? box->half : std::vector(ball->center.size(), ball->radius)); }

double Region::distance(const Vec3& point) const {
    if (ball) return norm(point - center()) - ball->radius;
    Vec3 outside{};
    double deepest = -std::numeric_limits<double>::infinity();
    for (std::size_t axis = 0; axis < box->half.size(); ++axis) {
        const double beyond = std::abs(point[axis] - box->center[axis]) - box->half[axis];
        outside[axis] = std::max(beyond, 0.0);
        deepest = std::max(deepest, beyond);
    }
    return norm(outside) + std::min(deepest, 0.0);
}

double Region::volume(double offset) const {
    const auto ball_of = [](int dimensions, double radius) {
        return unit_ball(dimensions) * std::pow(std::max(radius, 0.0), dimensions);
    };
    if (ball) return ball_of(static_cast<int>(ball->center.size()), ball->radius + offset);
    // Steiner's formula: the box, and a part of a ball around each of its faces, edges and corners.
    double sum = 0;
    for (unsigned rounded = 0; rounded < 1U << box->half.size(); ++rounded) {
        double term = ball_of(std::popcount(rounded), offset);
        for (std::size_t axis = 0; axis < box->half.size(); ++axis) {
            if ((rounded >> axis & 1) == 0) term *= 2 * std::max(box->half[axis] + std::min(offset, 0.0), 0.0);
        }
        sum += term;
    }
    return sum;
}

}  // namespace vivace::tumor
