#pragma once

// Between the depth of a patchy rule and the affinity that people measure.

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

inline constexpr double deepest_well = 60;

/// The two-dimensional association constant of one pair of sites, in nm^2: the Boltzmann weight of the bonded
/// region, averaged over both orientations.
double association_constant(const Rule& rule, double contact, double stiffness);

/// The depth at which a rule has this constant, if there is one from 0 to `deepest_well`.
std::optional<double> depth_for(double constant, Rule rule, double contact, double stiffness);

/// The bonds at equilibrium by the law of mass action, as if each site bound on its own. Nothing under a preset's
/// law, which has no energy, or where a rule joins discs of several sizes.
std::optional<double> mass_action_bonds(const System& system);

}  // namespace vivace::receptors
