#include "vivace/models/receptors/output/configuration.hpp"

#include "vivace/models/receptors/dynamics/laws.hpp"
#include "vivace/models/receptors/system/point_grid.hpp"

namespace vivace::receptors {
namespace {

template <class Law> std::vector<DiscFrame::Bond> bonds_in(const System& system, const Configuration& configuration) {
    Columns columns(Device::cpu());
    const Law law(system, columns);
    const auto angle_of = [&](int i) {
        return static_cast<std::uint32_t>(std::llround(configuration.poses[i].angle * units_per_radian));
    };
    const PointGrid grid = grid_of(system.membrane, system.cutoff(), configuration.poses);
    std::vector<DiscFrame::Bond> bonds;
    for (int i = 0; i < std::ssize(configuration.poses); ++i) {
        grid.each_near(configuration.poses[i], [&](int j, Vec2 displacement, double) {
            if (j <= i) return;
            const auto apart = separation<double, 1>(displacement.x, displacement.y);
            const int rule = forces_between(law, {configuration.species[i], configuration.species[j]}, apart,
                                            {angle_of(i), angle_of(j)})
                                 .bond[0];
            if (rule >= 0) bonds.push_back({std::uint32_t(rule), std::uint32_t(i), std::uint32_t(j)});
        });
    }
    return bonds;
}

}  // namespace

Configuration::Configuration(const System& system, std::vector<Pose> given)
    : poses(std::move(given)),
      species(system.species_of_particles()),
      cluster_of(poses.size(), -1),
      unwrapped(poses.begin(), poses.end()) {
    bonds = system.gated ? bonds_in<GatedLaw<double>>(system, *this) : bonds_in<PatchyLaw<double>>(system, *this);
    std::vector<std::vector<int>> partners(poses.size());
    for (const DiscFrame::Bond& bond : bonds) {
        partners[bond.first].push_back(bond.second);
        partners[bond.second].push_back(bond.first);
    }
    for (int first = 0; first < std::ssize(poses); ++first) {
        if (cluster_of[first] >= 0) continue;
        cluster_of[first] = first;
        if (partners[first].empty()) continue;
        Cluster cluster{{first}, std::vector<int>(system.kinds()), {}};
        Vec2 sum;
        for (std::size_t next = 0; next < cluster.members.size(); ++next) {
            const int i = cluster.members[next];
            ++cluster.composition[species[i]];
            sum = {sum.x + unwrapped[i].x, sum.y + unwrapped[i].y};
            for (const int j : partners[i]) {
                if (cluster_of[j] >= 0) continue;
                const Vec2 displacement = system.membrane.between(poses[i], poses[j]);
                unwrapped[j] = {unwrapped[i].x + displacement.x, unwrapped[i].y + displacement.y};
                cluster_of[j] = first;
                cluster.members.push_back(j);
            }
        }
        const auto size = static_cast<double>(cluster.members.size());
        cluster.center = {sum.x / size, sum.y / size};
        clusters.push_back(std::move(cluster));
    }
    std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& cluster) { return cluster.members.size(); });
}

DiscFrame Configuration::frame(const System& system) const {
    DiscFrame frame;
    frame.size = system.membrane.size;
    frame.periodic = system.membrane.periodic();
    for (const Species& one : system.species) frame.disc_types.push_back(one.name);
    for (const Rule& rule : system.rules) frame.bond_types.push_back(rule.name);
    for (std::size_t i = 0; i < poses.size(); ++i) {
        frame.discs.push_back({std::uint32_t(species[i]), poses[i].x, poses[i].y, poses[i].angle,
                               system.species[species[i]].radius, cluster_of[i]});
    }
    frame.bonds = bonds;
    return frame;
}

}  // namespace vivace::receptors
