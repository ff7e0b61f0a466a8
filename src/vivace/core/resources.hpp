#pragma once

#include <span>
#include <string_view>

namespace vivace {

/// A file built into the program (see cmake/Embed.cmake), so that a copy of it needs nothing beside it.
struct Resource {
    std::string_view name;  ///< such as "web/report.html"
    std::string_view content;
};

std::span<const Resource> resources();
std::string_view resource(std::string_view name);

/// What this program was built from.
struct Build {
    std::string_view version, commit, simd_level;
};
const Build& build();

}  // namespace vivace
