#pragma once

// The [start] table: particles where a microscope, or an earlier run, found them.

#include "vivace/models/receptors/points/measured.hpp"
#include "vivace/models/receptors/system/placement.hpp"

namespace vivace::receptors {

struct StartTable {
    std::vector<Placed> particles;
    std::size_t rows = 0, in_window = 0, after_merging = 0, pushed = 0, dropped = 0;
};

struct StartKeys : MeasuredKeys {
    enum class Overlaps { push, drop };
    Named<std::string> channels;
    Named<double> fractions;
    Overlaps overlaps = Overlaps::push;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// Gives each point a species, and leaves none overlapping. Runs share the result. Throws InputError. Collective.
std::shared_ptr<const StartTable> start_table_of(StartKeys keys, const PointTable& table, const System& system,
                                                 std::uint64_t seed, const Context& context, Problems& problems);

}  // namespace vivace::receptors
