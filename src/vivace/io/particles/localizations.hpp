#pragma once

// Tables of points from super-resolution microscopes: ThunderSTORM, Picasso, rapidSTORM, SMAP, ONI Nanoimager, Zeiss
// Elyra and Nikon N-STORM; and Vivace's own, which has the columns species, x_nm, y_nm and angle_deg. Columns are
// found by name.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vivace {

/// Lengths are in nm. A list is empty where the table has no such column.
struct Localizations {
    bool is_own = false;
    std::vector<double> x, y;
    std::vector<double> frame;
    std::vector<double> degrees;
    std::vector<std::string> channel;  ///< or species
    std::vector<double> precision;     ///< of those points that have one
    std::size_t failed_fits = 0;       ///< rows without a finite position, which are left out
};

/// What a table may not say itself.
struct LocalizationFormat {
    std::optional<double> pixel_size = {};                  ///< in nm
    std::optional<std::string> x = {}, y = {}, frame = {};  ///< the columns' names
    std::optional<std::string> unit = {};                   ///< of positions whose heading states none
    bool with_frames = true;                                ///< whether to read them
};

/// Throws InputError.
Localizations read_localizations(const std::filesystem::path& file, const LocalizationFormat& format = {});

}  // namespace vivace
