#include "vivace/models/receptors/points/spatial.hpp"

#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/models/receptors/points/strips.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::receptors {
namespace {

/// Finds the first radius that a distance does not exceed, from a table of even steps.
class RingFinder {
public:
    explicit RingFinder(const std::vector<double>& radii) : radii_(radii), per_nm_(steps / radii.back()) {
        for (int step = 1; step <= steps; ++step)
            first_[step] = std::lower_bound(radii.begin(), radii.end() - 1, (step - 1e-6) / per_nm_) - radii.begin();
    }

    std::size_t operator()(double distance) const {
        std::size_t ring = first_[static_cast<std::size_t>(distance * per_nm_)];
        while (ring + 1 < radii_.size() && radii_[ring] < distance) ++ring;
        return ring;
    }

private:
    static constexpr int steps = 1000;

    const std::vector<double>& radii_;
    double per_nm_;
    std::array<std::size_t, steps + 1> first_{};
};

/// The sum of `weight(way, distance)` over the ordered pairs in each ring. Its order is fixed by the points' places,
/// so neither the threads nor the order of a table's rows change a bit.
template <class Weight>
std::vector<double> weighted_pairs(const Membrane& window, const std::vector<Vec2>& points,
                                   const std::vector<Vec2>* centers, const std::vector<double>& radii, Device device,
                                   const Weight& weight) {
    constexpr std::size_t block = 4096;
    const Strips strips(window, radii.back(), points);
    const auto others = centers != nullptr ? std::optional(Strips(window, radii.back(), *centers)) : std::nullopt;
    const Strips& origins = others ? *others : strips;
    const std::span<const std::size_t> places = origins.originals();
    // Each pair is met once and counts twice; but two images of a pair need not be sorted alike, so those count once.
    const bool by_halves = !others && !window.periodic();
    const RingFinder ring_of(radii);
    std::vector<std::vector<double>> sums((places.size() + block - 1) / block, std::vector<double>(radii.size()));
    parallel_for(device, sums.size(), [&](std::size_t b) {
        std::vector<double>& own = sums[b];
        for (const std::size_t place : places.subspan(b * block, std::min(block, places.size() - b * block))) {
            strips.each_near(origins[place], by_halves ? place + 1 : 0, [&](Vec2 displacement, double distance) {
                own[ring_of(distance)] += weight(displacement, distance);
            });
        }
    });
    std::vector<double> rings(radii.size());
    for (const std::vector<double>& own : sums) {
        for (std::size_t ring = 0; ring < rings.size(); ++ring) rings[ring] += (by_halves ? 2 : 1) * own[ring];
    }
    if (!others && !by_halves) rings[0] -= static_cast<double>(points.size());  // each has met itself
    return rings;
}

}  // namespace

void SpatialKeys::declare(Keys& keys) {
    keys.add("of", of, "The species or channels whose points are counted. By default all but those of `around`.")
        .or_single();
    keys.add("around", around, "Others, around which they are counted. By default around each other.").or_single();
    keys.add("radii", radii, "Where K is taken, in rising order. By default 50 even ones.").unit("nm").above(0);
}

void SpatialKeys::fill_defaults(const std::vector<std::string>& names, const Membrane& window, double usual_reach,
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

Ripley ripley(const Membrane& window, const std::vector<Vec2>& points, const std::vector<Vec2>* centers,
              const std::vector<double>& radii, const std::optional<Window>& shape, Device device) {
    const std::vector<Vec2>& origins = centers != nullptr ? *centers : points;
    const auto correction = shape ? std::optional(EdgeCorrection(*shape, radii.back())) : std::nullopt;
    const double area = shape ? shape->area() : window.area();
    const std::vector<double> rings =
        weighted_pairs(window, points, centers, radii, device, [&](Vec2 displacement, double distance) {
            if (correction) return correction->weight(displacement, distance);
            return window.periodic() ? 1
                                     : area / ((window.size[0] - std::abs(displacement.x)) *
                                               (window.size[1] - std::abs(displacement.y)));
        });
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

std::vector<Vec2> as_imaged(const Membrane& window, const std::vector<Vec2>& points, double share_found,
                            double precision, RandomStream& random) {
    const auto error = [&] { return precision * normal_quantile(Batch<double, 1>(random.uniform()))[0]; };
    std::vector<Vec2> found;
    for (const Vec2& point : points) {
        if (random.uniform() < share_found) found.push_back(window.inside({point.x + error(), point.y + error()}));
    }
    return found;
}

}  // namespace vivace::receptors
