#pragma once

// Counts each replica's bonds, clusters and motifs where its particles are. Clusters are the connected parts of the
// graph of bonds, found by a concurrent union-find without locks: each particle points to a parent with a lower number,
// and a bond hangs the higher of two roots below the lower by an atomic minimum. The roots do not depend on the order.

#include "vivace/models/receptors/dynamics/cell_list.hpp"
#include "vivace/models/receptors/dynamics/counts.hpp"
#include "vivace/models/receptors/dynamics/laws.hpp"

namespace vivace::receptors {

template <class Law> struct CountClusters {
    using Real = typename Law::Real;
    static constexpr int most_threads = sizeof(Real) == 4 ? 1024 : 512;

    Law law;
    SimulationBox<Real> box;
    const Particle<Real>* particles;
    CellList<Real> cells;
    Real cutoff_squared = 0;
    Column<std::int32_t> chains{};                         ///< by species
    Column<std::int32_t> center{}, partner{}, at_least{};  ///< by motif
    CountLayout layout{};
    View<std::int32_t> scratch{};  ///< `fields()` for each particle of each team
    View<std::int64_t> counts{};   ///< a row of zeros for each replica

    // After these, for each motif: the particle's partners, and its cluster's motifs.
    enum Field { parent, size, size_in_chains, first_of_motifs };
    VIVACE_INLINE int fields() const { return first_of_motifs + 2 * layout.motifs; }

    template <class Team> VIVACE_INLINE void operator()(const Team& team) const {
        for (int group = team.number(); group < cells.groups.count; group += cells.groups.teams)
            count(team, cells.groups[group]);
    }

private:
    template <class Team> VIVACE_INLINE void count(const Team& team, const Group& group) const {
        const auto at = [&](int id, int field) -> std::int32_t& {
            const std::size_t row = std::size_t{1} * team.number() * cells.groups.most_particles() + id - group.first;
            return scratch[row * fields() + field];
        };
        const auto cell = [&](int id, int column) -> std::int64_t& {
            return counts[std::size_t{1} * (id / cells.groups.particles_each) * layout.width() + column];
        };
        const auto root = [&](int id) {
            for (int above = id; (above = team.peek(at(id, parent))) != id;) id = above;
            return id;
        };
        const auto each_particle = [&](const auto& body) {
            team.each(group.count, [&](int i) { body(group.first + i); });
            team.sync();
        };

        each_particle([&](int id) {
            for (int field = 0; field < fields(); ++field) at(id, field) = field == parent ? id : 0;
        });
        cells.each_pair(team, group, particles, [&](int a, int b) {
            const Particle<Real>& first = particles[a];
            const Particle<Real>& second = particles[b];
            if (box.distance_squared(first, second) > cutoff_squared) return;
            const auto apart = separation(box.template between<1>(first.x, second.x, 0),
                                          box.template between<1>(first.y, second.y, 1));
            const int rule =
                forces_between(law, {first.species, second.species}, apart, {first.angle, second.angle}).bond.raw;
            if (rule < 0) return;
            team.add(cell(a, layout.bonds), 1);
            team.add(cell(a, layout.rule(rule)), 1);
            team.add(cell(a, layout.bond_length), static_cast<std::int64_t>(apart.distance.raw * Real(layout.per_nm)));
            for (int m = 0; m < layout.motifs; ++m) {
                if (second.species == partner[m]) team.add(at(a, first_of_motifs + 2 * m), 1);
                if (first.species == partner[m]) team.add(at(b, first_of_motifs + 2 * m), 1);
            }
            // The higher root hangs below the lower. If another thread got there first, join what it hung it on.
            a = root(a);
            b = root(b);
            while (a != b) {
                const int higher = std::max(a, b);
                b = std::min(a, b);
                a = team.lower(at(higher, parent), b);
                if (a == higher) break;
            }
        });
        each_particle([&](int id) {
            const int cluster = root(id);
            const int species = particles[id].species;
            team.add(at(cluster, size), 1);
            team.add(at(cluster, size_in_chains), chains[species]);
            for (int m = 0; m < layout.motifs; ++m) {
                if (species != center[m] || at(id, first_of_motifs + 2 * m) < at_least[m]) continue;
                team.add(cell(id, layout.motif(m)), 1);
                if (team.add(at(cluster, first_of_motifs + 2 * m + 1), 1) == 0)
                    team.add(cell(id, layout.holding(m)), 1);
            }
        });
        // A replica's largest size gathers, negated, in the parent of its first particle, which is surely a root.
        const auto largest = [&](int id) -> std::int32_t& { return at(id - id % cells.groups.particles_each, parent); };
        each_particle([&](int id) {
            const int members = at(id, size);
            if (members == 0) return;
            team.add(cell(id, layout.size(members)), 1);
            if (at(id, size_in_chains) > 0) team.add(cell(id, layout.chains(at(id, size_in_chains))), 1);
            if (members > 1) team.add(cell(id, layout.clusters), 1);
            if (team.peek(largest(id)) > -members) team.lower(largest(id), -members);
        });
        team.each(group.replicas, [&](int replica) {
            const int id = group.first + replica * cells.groups.particles_each;
            cell(id, layout.largest) = -largest(id);
            cell(id, layout.free) = cell(id, layout.size(1));
        });
        team.sync();
    }
};

}  // namespace vivace::receptors
