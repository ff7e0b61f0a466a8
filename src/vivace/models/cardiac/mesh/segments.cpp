#include "vivace/models/cardiac/mesh/segments.hpp"

#include <algorithm>
#include <numbers>

namespace vivace::cardiac {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double cap = 0.2;  // the radius of the apex's segment on the map

struct Segment {
    const char* name;
    int ring;      ///< 3 at the base, 0 at the apex
    double angle;  ///< from the lateral wall toward the anterior one
};

// clang-format off
constexpr std::array<Segment, 17> segments{{
    {"basal_anterior", 3, 90},  {"basal_anteroseptal", 3, 150},  {"basal_inferoseptal", 3, 210},
    {"basal_inferior", 3, 270}, {"basal_inferolateral", 3, 330}, {"basal_anterolateral", 3, 30},
    {"mid_anterior", 2, 90},    {"mid_anteroseptal", 2, 150},    {"mid_inferoseptal", 2, 210},
    {"mid_inferior", 2, 270},   {"mid_inferolateral", 2, 330},   {"mid_anterolateral", 2, 30},
    {"apical_anterior", 1, 90}, {"apical_septal", 1, 180}, {"apical_inferior", 1, 270}, {"apical_lateral", 1, 0},
    {"apex", 0, 0}}};
// clang-format on

/// In mm, or like it.
double distance_from(const std::string& name, const Anatomy& anatomy, const Vec3& local) {
    if (name == "right_apex") return local[2];
    if (name == "right_outflow") return 2 * std::abs(local[2] - 0.9 * anatomy.length) - local[1];
    const Segment& segment = *std::ranges::find(segments, name, &Segment::name);
    if (segment.ring == 0) return norm(local);
    const double radius = std::hypot(local[0], local[1]);
    return norm(local - Vec3{{radius * std::cos(segment.angle * degree), radius * std::sin(segment.angle * degree),
                              anatomy.length * (segment.ring - 0.5) / 3}});
}

}  // namespace

std::vector<std::string> standard_site_names(bool two_ventricles) {
    std::vector<std::string> names(segments.size());
    std::ranges::transform(segments, names.begin(), &Segment::name);
    if (two_ventricles) names.insert(names.end(), {"right_apex", "right_outflow"});
    return names;
}

std::optional<Vec3> standard_site(const std::string& name, const Anatomy& anatomy, const Discretization& tissue) {
    std::optional<Vec3> best;
    double least = std::numeric_limits<double>::infinity();
    for (const std::int32_t node : name.starts_with("right") ? anatomy.right_endo : anatomy.endo) {
        const Vec3& point = tissue.mesh().points[node];
        const double distance = distance_from(name, anatomy, anatomy.local(point));
        if (distance < least && !tissue.elements_at(node).empty()) {
            least = distance;
            best = point;
        }
    }
    return best;
}

std::array<double, 2> on_bulls_eye(const Anatomy& anatomy, const Vec3& point) {
    const Vec3 local = anatomy.local(point);
    const double height = std::clamp(local[2] / anatomy.length, 0.0, 1.0);
    const double from_axis = std::max(std::hypot(local[0], local[1]), 1e-9);
    const double radius = cap * std::min(4 * from_axis / anatomy.length, 1.0) + (1 - cap) * height;
    return {radius * local[0] / from_axis, radius * local[1] / from_axis};
}

Curve bulls_eye_outline() {
    Curve outline{"Segments", {}, {}};
    const auto add = [&](double ring, double angle) {
        const double radius = cap + (1 - cap) * ring / 3;
        outline.x.push_back(radius * std::cos(angle * degree));
        outline.y.push_back(radius * std::sin(angle * degree));
    };
    const auto lift_pen = [&] { add(std::numeric_limits<double>::quiet_NaN(), 0); };
    for (int ring = 0; ring <= 3; ++ring) {
        for (int angle = 0; angle <= 360; angle += 5) add(ring, angle);
        lift_pen();
    }
    for (const Segment& segment : segments) {
        if (segment.ring == 0) continue;
        const double border = segment.angle + (segment.ring == 1 ? 45 : 30);
        add(segment.ring - 1, border);
        add(segment.ring, border);
        lift_pen();
    }
    return outline;
}

}  // namespace vivace::cardiac
