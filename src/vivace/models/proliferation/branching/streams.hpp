#pragma once

#include <cstdint>

namespace vivace::proliferation::stream {

/// The purposes of this model's random streams. They take the word of Philox's counter that holds the upper half of
/// a node's number in a lineage, with values that no node has.
enum : std::uint32_t { measurement = 0xC0000000, swarm, bootstrap, band, peaks };

}  // namespace vivace::proliferation::stream
