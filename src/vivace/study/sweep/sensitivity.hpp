#pragma once

#include "vivace/study/design.hpp"

namespace vivace {

/// How much of a response's variance each key of a sweep explains, in a least-squares fit of a sum: a constant for
/// each value of a listed key, and a parabola in each sampled one. A key's share is what is lost without it; on a
/// full grid that is its main effect.
struct Sensitivity {
    std::vector<double> shares;
    double unexplained;  ///< interactions, chance, and what a parabola cannot follow
};

/// Runs whose response is NaN are left out. Nothing if it is constant, or if too few runs are left.
std::optional<Sensitivity> sensitivity_of(const Design& design, const std::vector<double>& response);

/// For each value, the number of the first that equals it among the distinct ones.
std::vector<std::size_t> levels_of(const Json& values);

}  // namespace vivace
