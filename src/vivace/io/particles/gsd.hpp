#pragma once

#include <filesystem>
#include <functional>

#include "vivace/io/particles/discs.hpp"

namespace vivace {

/// Writes a GSD 2.0 file in HOOMD-blue's schema, with the frames fetched one at a time. Each frame's time is in
/// `log/time`, and each particle's cluster in `log/particles/cluster`.
void write_gsd(const std::filesystem::path& file, std::size_t frames,
               const std::function<DiscFrame(std::size_t)>& fetch);

}  // namespace vivace
