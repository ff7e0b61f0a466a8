#include "vivace/models/receptors/system/placement.hpp"

#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/models/receptors/system/point_grid.hpp"
#include "vivace/models/receptors/system/streams.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::receptors {
namespace {

double widest_contact(const System& system) {
    return 2 * std::ranges::max(system.species, {}, &Species::radius).radius;
}

}  // namespace

double coverage(const System& system) {
    double covered = 0;
    for (const Species& species : system.species) covered += species.count * pi * square(species.radius);
    return covered / system.membrane.area();
}

std::size_t push_apart(const System& system, std::vector<Placed>& particles) {
    std::vector<bool> moved(particles.size());
    bool overlapping = true;
    for (int sweep = 0; sweep < 300 && overlapping; ++sweep) {
        overlapping = false;
        const PointGrid grid = grid_of(system.membrane, widest_contact(system), particles);
        for (int i = 0; i < std::ssize(particles); ++i) {
            Vec2 push;
            grid.each_near(particles[i], [&](int j, Vec2 displacement, double distance) {
                const double contact = system.contact(particles[i].species, particles[j].species);
                if (j == i || distance >= contact) return;
                const double half = (1.02 * contact - distance) / 2;
                const Vec2 away = distance > 0 ? Vec2{-displacement.x / distance, -displacement.y / distance}
                                               : Vec2{i < j ? -1.0 : 1.0, 0};
                push = {push.x + half * away.x, push.y + half * away.y};
                moved[i] = overlapping = true;
            });
            static_cast<Vec2&>(particles[i]) =
                system.membrane.inside({particles[i].x + push.x, particles[i].y + push.y});
        }
    }
    return std::count(moved.begin(), moved.end(), true);
}

std::size_t drop_overlaps(const System& system, std::vector<Placed>& particles, double share) {
    PointGrid grid(system.membrane, widest_contact(system), particles.size());
    std::vector<Placed> kept;
    for (const Placed& particle : particles) {
        bool overlaps = false;
        grid.each_near(particle, [&](int species, Vec2, double distance) {
            overlaps = overlaps || distance < share * system.contact(particle.species, species);
        });
        if (overlaps) continue;
        grid.add(particle, particle.species);
        kept.push_back(particle);
    }
    std::swap(particles, kept);
    return kept.size() - particles.size();
}

std::vector<Pose> starting_poses(const System& system, const std::vector<Placed>& given, std::uint64_t seed,
                                 int replica) {
    RandomStream random(seed, stream::placement, replica);
    const auto below = [&](double end) { return (random() + 0.5) * 0x1p-32 * end; };
    const double widest = widest_contact(system);
    const bool spacious = system.gated && coverage(system) * square(system.cutoff() / widest) < 0.4;
    const double margin = spacious ? system.cutoff() - widest : 0;
    PointGrid grid(system.membrane, widest + margin, system.particles());

    std::vector<std::vector<Pose>> by_species(system.kinds());
    const auto put = [&](Vec2 point, int species, double angle) {
        grid.add(point, species);
        by_species[species].push_back({point, angle});
    };
    for (const Placed& particle : given) put(particle, particle.species, particle.angle.value_or(below(2 * pi)));

    std::vector<int> order(system.kinds());  // the largest first, while there is room
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int s) { return -system.species[s].radius; });
    for (const int s : order) {
        for (int failures = 0; std::ssize(by_species[s]) < system.species[s].count;) {
            const Vec2 point{below(system.membrane.size[0]), below(system.membrane.size[1])};
            bool is_free = true;
            grid.each_near(point, [&](int other, Vec2, double distance) {
                is_free = is_free && distance >= system.contact(s, other) + margin;
            });
            failures = is_free ? 0 : failures + 1;
            if (is_free) put(point, s, below(2 * pi));
            if (failures > 200000) {
                throw InputError(
                    "the membrane is too full: there is room for only {} of the {} of \"{}\". Enlarge "
                    "membrane.size, or use fewer particles.",
                    by_species[s].size(), system.species[s].count, system.species[s].name);
            }
        }
    }
    std::vector<Pose> poses;
    for (const std::vector<Pose>& some : by_species) poses.insert(poses.end(), some.begin(), some.end());
    return poses;
}

}  // namespace vivace::receptors
