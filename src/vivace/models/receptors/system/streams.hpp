#pragma once

#include <cstdint>

/// What random numbers on the host are for. Motion has the purpose 2^32 - 1.
namespace vivace::receptors::stream {

enum : std::uint32_t { placement, species, microscope };

}  // namespace vivace::receptors::stream
