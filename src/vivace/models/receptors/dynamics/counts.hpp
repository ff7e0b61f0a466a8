#pragma once

#include <algorithm>

namespace vivace::receptors {

/// The columns of one replica's row of counts.
struct CountLayout {
    static constexpr int bonds = 0, free = 1, clusters = 2, largest = 3;
    static constexpr int bond_length = 4;  ///< the sum of all, in units of 1 / per_nm
    static constexpr double per_nm = 1e6;

    int rules = 0, motifs = 0;
    int sizes = 0;  ///< that have a column of their own; one more holds all that are larger

    constexpr int rule(int r) const { return 5 + r; }
    constexpr int motif(int m) const { return rule(rules) + m; }
    constexpr int holding(int m) const { return motif(motifs) + m; }  ///< the clusters that hold the motif
    constexpr int size(int particles) const { return holding(motifs) + std::min(particles - 1, sizes); }
    constexpr int chains(int count) const { return size(count) + sizes + 1; }
    constexpr int width() const { return chains(sizes + 1) + 1; }
};

}  // namespace vivace::receptors
