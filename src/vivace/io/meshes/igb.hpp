#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace vivace {

/// Voltages at a mesh's nodes at evenly spaced times (ms), as openCARP's tools and meshalyzer read them.
void write_igb(const std::filesystem::path& file, std::size_t nodes, const std::vector<double>& times,
               const std::function<std::vector<float>(std::size_t frame)>& fetch);

}  // namespace vivace
