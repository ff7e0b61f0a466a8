#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace vivace {

/// One frame of a trajectory of oriented discs, in a rectangle with a corner at the origin.
struct DiscFrame {
    struct Disc {
        std::uint32_t type;
        double x, y, angle, radius;
        std::int32_t cluster;
    };
    struct Bond {
        std::uint32_t type, first, second;
    };
    std::uint64_t step = 0;
    double time = 0;
    std::array<double, 2> size{};
    bool periodic = true;
    std::vector<std::string> disc_types, bond_types;
    std::vector<Disc> discs;
    std::vector<Bond> bonds;
};

}  // namespace vivace
