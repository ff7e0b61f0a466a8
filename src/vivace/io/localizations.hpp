#pragma once

// Tables of points from super-resolution microscopes: ThunderSTORM, ONI Nanoimager, Zeiss Elyra and Nikon N-STORM;
// and Vivace's own, which has the columns species, x_nm, y_nm and angle_deg. Columns are found by name.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vivace {

/// Lengths are in nm. A list is empty where the table has no such column.
struct Localizations {
    bool is_own = false;
    std::vector<double> x, y;
    std::vector<double> precision;
    std::vector<double> degrees;
    std::vector<std::string> channel;  ///< or species
};

/// `pixel_size` is needed only for a table in pixels. Throws InputError.
Localizations read_localizations(const std::filesystem::path& file, std::optional<double> pixel_size = {});

}  // namespace vivace
