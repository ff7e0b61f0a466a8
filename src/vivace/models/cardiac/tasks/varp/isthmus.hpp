#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// A place where a circuit is narrow.
struct Isthmus {
    double area = 0;                     ///< of the cut; in a surface, its length
    std::vector<std::int32_t> unknowns;  ///< on either side of it
    std::vector<Vec3> points;            ///< on it
};

/// The least cut that leaves no way round a circuit, in its separate pieces; none if there is no such way. The idea is
/// that of Zahid et al. 2016, and the construction is ours.
///
/// `phases` are the unknowns' times of activation within the cycle, or NaN. Neighbors are linked if those differ by
/// less than `block`, modulo the cycle. A link across the cycle's end leads to the next of three copies of that
/// network, so only a path that goes round the circuit can get from before the first copy to beyond the last.
std::vector<Isthmus> find_isthmuses(const Discretization& tissue, std::span<const float> phases, double cycle,
                                    double block);

}  // namespace vivace::cardiac
