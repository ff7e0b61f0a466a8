#pragma once

// From a microscope's table to points in a window.

#include "vivace/core/read_keys.hpp"
#include "vivace/models/receptors/system.hpp"

namespace vivace::receptors {

struct Measured {
    struct Dot : Point {
        std::string channel;
        std::optional<double> angle;
    };
    std::vector<Dot> dots;                        ///< from the window's corner
    std::optional<std::array<double, 2>> window;  ///< its size; none for Vivace's own table, taken whole
    std::vector<std::string> channels;            ///< in the whole file
    std::size_t rows = 0, in_window = 0;
    std::optional<double> median_precision;
};

struct MeasuredKeys {
    std::filesystem::path file;
    std::optional<double> pixel_size;
    std::optional<std::array<double, 4>> window;
    double merge = 0;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// Reads, crops and merges. The window of a microscope's table defaults to the points' bounding box, and with
    /// `always_framed` so does that of Vivace's own.
    Measured read(bool always_framed = false) const;
};

}  // namespace vivace::receptors
