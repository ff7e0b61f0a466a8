#include "vivace/models/receptors/spatial.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/receptors/point_grid.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::receptors {

void SpatialKeys::declare(Keys& keys) {
    keys.add("of", of, "The species or channels whose points are counted. By default all but those of `around`.")
        .or_single();
    keys.add("around", around, "Others, around which they are counted. By default around each other.").or_single();
    keys.add("radii", radii, "Where K is taken, in rising order. By default 50 even ones.").unit("nm").above(0);
}

void SpatialKeys::settle(const std::vector<std::string>& names, const Membrane& window, double usual_reach,
                         Problems& problems) {
    for (const auto& [key, chosen] : {std::pair{"spatial.of", &of}, {"spatial.around", &around}}) {
        for (const std::string& name : *chosen) {
            if (std::ranges::find(names, name) != names.end()) continue;
            problems.add(key, "names \"{}\", which is not there; {}", name,
                         names.empty() ? "the table has no channels." : suggestion(name, names));
        }
    }
    for (const std::string& name : of) {
        if (is_center(name)) problems.add("spatial.around", "must not repeat \"{}\" from spatial.of.", name);
    }
    const double farthest = std::ranges::min(window.size) / 2;
    if (radii.empty()) {
        for (int i = 1; i <= 50; ++i) radii.push_back(std::min(usual_reach, farthest) * (i / 50.0));
    }
    if (std::ranges::adjacent_find(radii, std::greater_equal()) != radii.end())
        problems.add("spatial.radii", "must rise.");
    if (radii.back() > farthest)
        problems.add("spatial.radii", "must stay within {:g} nm, which is half of the shorter side.", farthest);
}

bool SpatialKeys::is_counted(const std::string& name) const {
    return of.empty() ? !is_center(name) : std::ranges::find(of, name) != of.end();
}

bool SpatialKeys::is_center(const std::string& name) const { return std::ranges::find(around, name) != around.end(); }

Ripley ripley(const Membrane& window, const std::vector<Point>& points, const std::vector<Point>* centers,
              const std::vector<double>& radii, const std::optional<Window>& shape) {
    const std::vector<Point>& origins = centers != nullptr ? *centers : points;
    const PointGrid grid = grid_of(window, radii.back(), points);
    const auto correction = shape ? std::optional(EdgeCorrection(*shape, radii.back())) : std::nullopt;
    const double area = shape ? shape->area() : window.area();
    std::vector<double> rings(radii.size());
    for (int i = 0; i < std::ssize(origins); ++i) {
        grid.each_near(origins[i], [&](int j, Point way, double distance) {
            if (centers == nullptr && i == j) return;
            const double fitting = (window.size[0] - std::abs(way.x)) * (window.size[1] - std::abs(way.y));
            const auto ring = std::lower_bound(radii.begin(), radii.end() - 1, distance) - radii.begin();
            rings[ring] += correction ? correction->weight(way, distance) : window.periodic() ? 1 : area / fitting;
        });
    }
    const double pairs = static_cast<double>(origins.size()) * (std::ssize(points) - (centers == nullptr ? 1 : 0));
    Ripley result;
    double k = 0;
    for (std::size_t i = 0; i < radii.size(); ++i) {
        const double gain = pairs > 0 ? rings[i] * area / pairs : NAN;
        result.k.push_back(k += gain);
        result.h.push_back(std::sqrt(k / pi) - radii[i]);
        result.g.push_back(gain / (pi * (square(radii[i]) - (i > 0 ? square(radii[i - 1]) : 0))));
    }
    return result;
}

std::vector<Point> as_imaged(const Membrane& window, const std::vector<Point>& points, double share_found,
                             double precision, RandomStream& random) {
    const auto error = [&] { return precision * normal_quantile(Batch<double, 1>(random.uniform()))[0]; };
    std::vector<Point> found;
    for (const Point& point : points) {
        if (random.uniform() < share_found) found.push_back(window.inside({point.x + error(), point.y + error()}));
    }
    return found;
}

}  // namespace vivace::receptors
