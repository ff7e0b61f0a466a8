#pragma once

// cuProCell's text files.

#include <filesystem>
#include <string>
#include <vector>

namespace vivace {

/// A line of the types file. A quiescent type has a negative mean.
struct CuProCellType {
    double share, mean, sd;
};
std::vector<CuProCellType> read_cuprocell_types(const std::filesystem::path& file);

struct CuProCellLevel {
    double fluorescence;
    std::vector<double> counts;  ///< of each type
};

/// A line for each occupied level: the fluorescence, the total, and the count of each type.
std::string cuprocell_histogram(const std::vector<CuProCellLevel>& levels);

}  // namespace vivace
