#pragma once

#include "vivace/models/receptors/dynamics/motion.hpp"

namespace vivace::receptors {

/// Some replicas, whose particles lie side by side, that one team advances together.
struct Group {
    int first_replica, replicas;
    int first, count;  ///< particles
};

/// How replicas are dealt to groups, and groups to teams.
struct Groups {
    int replicas, particles_each, count, teams;
    int most_replicas = (replicas + count - 1) / count;  ///< in a group

    VIVACE_INLINE Group operator[](int group) const {
        const auto first = static_cast<int>(std::int64_t{replicas} * group / count);
        const auto end = static_cast<int>(std::int64_t{replicas} * (group + 1) / count);
        return {first, end - first, first * particles_each, (end - first) * particles_each};
    }
    VIVACE_INLINE int most_particles() const { return most_replicas * particles_each; }
};

/// The linked-cell method: a grid over each replica, with each cell's particles in a linked list. A search of half the
/// cells around a particle meets each pair once.
template <class Real> struct CellList {
    int columns, rows;  ///< 1, or at least 3, so that a cell's neighbors all differ
    bool walls;
    Groups groups;
    View<std::int32_t> heads;  ///< for each team; empty cells hold 0, and others a particle's place in the group + 1
    View<std::int32_t> nexts;

    /// Calls `visit(a, b)`, with a < b, once for each two particles of a replica that are less than a cell apart,
    /// and for some more. The team is in step before and after.
    template <class Team, class Visit>
    VIVACE_INLINE void each_pair(const Team& team, const Group& group, const Particle<Real>* particles,
                                 const Visit& visit) const {
        const std::size_t number = team.number();
        const View<std::int32_t> head = heads + number * groups.most_replicas * columns * rows;
        const View<std::int32_t> next = nexts + number * groups.most_particles();
        const auto cell_coordinates = [*this, group, particles](int i) {
            const Particle<Real>& particle = particles[group.first + i];
            const auto place = [&](Word<Real> x, int cells) -> int {
                return multiply_high(static_cast<std::uint32_t>(x >> (8 * sizeof x - 32)) << (walls ? 1 : 0), cells);
            };
            const int replica = group.replicas == 1 ? 0 : i / groups.particles_each;
            return std::array{place(particle.x, columns), place(particle.y, rows), replica * rows};
        };
        const auto cell_of = [&](int i) {
            const auto [column, row, first_row] = cell_coordinates(i);
            return (first_row + row) * columns + column;
        };
        team.each(group.count, [&](int i) { next[i] = team.exchange(head[cell_of(i)], i + 1); });
        team.sync();
        team.each(group.count, [&](int i) {
            // The rest of its own cell, and half of the cells around: those that hold something.
            std::array<std::int32_t, 5> lists;
            int count = 0;
            const auto add = [&](std::int32_t list) {
                lists[count] = list;
                count += list != 0 ? 1 : 0;
            };
            const auto [column, row, first_row] = cell_coordinates(i);
            const int left = column == 0 ? columns - 1 : column - 1;
            const int right = column + 1 == columns ? 0 : column + 1;
            const View<std::int32_t> here = head + (first_row + row) * columns;
            const View<std::int32_t> above = head + (first_row + (row + 1 == rows ? 0 : row + 1)) * columns;
            add(next[i]);
            if (columns > 1) add(here[right]);
            if (rows > 1) add(above[column]);
            if (columns > 1 && rows > 1) {
                add(above[left]);
                add(above[right]);
            }
            while (count > 0) {
                const int j = lists[--count] - 1;
                add(next[j]);
                visit(group.first + std::min(i, j), group.first + std::max(i, j));
            }
        });
        team.sync();
        team.each(group.count, [&](int i) { team.exchange(head[cell_of(i)], 0); });  // several may share a cell
        team.sync();
    }
};

}  // namespace vivace::receptors
