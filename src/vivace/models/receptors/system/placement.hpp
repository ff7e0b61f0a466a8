#pragma once

// Where particles start.

#include <cstdint>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// A particle whose place is given. Without an angle, each replica draws one.
struct Placed : Vec2 {
    int species;
    std::optional<double> angle;
};

/// The share of the membrane that the discs cover.
double coverage(const System& system);
/// Random placement jams at 0.547, and slows to a crawl well before.
inline constexpr double fullest_coverage = 0.5;

/// Moves overlapping particles apart, as far as some hundred sweeps can. Returns how many it moved.
std::size_t push_apart(const System& system, std::vector<Placed>& particles);

/// Drops each particle that is nearer to an earlier one than this share of their contact distance.
/// Returns how many it dropped.
std::size_t drop_overlaps(const System& system, std::vector<Placed>& particles, double share);

/// One replica's start, by random sequential adsorption: of each species the given particles, and then the rest of its
/// count at random. Those touch no other, and under the gated law they are also out of its range, if there is room.
/// Throws InputError if it jams.
std::vector<Pose> starting_poses(const System& system, const std::vector<Placed>& given, std::uint64_t seed,
                                 int replica);

}  // namespace vivace::receptors
