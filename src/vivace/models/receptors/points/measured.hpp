#pragma once

// From a microscope's table to points in a window.

#include "vivace/core/log.hpp"
#include "vivace/io/particles/localizations.hpp"
#include "vivace/models/receptors/points/outline.hpp"
#include "vivace/models/receptors/points/region.hpp"

namespace vivace::receptors {

struct MeasuredPoints {
    struct Point : Vec2 {
        std::string channel;
        std::optional<double> angle;
        double frame = 0;
    };
    std::vector<Point> dots;                      ///< from the window's corner
    std::optional<std::array<double, 2>> window;  ///< its size; none for Vivace's own table, taken whole
    std::optional<Window> shape;                  ///< within that, if discs, polygons or a mask are given
    std::vector<std::string> channels;            ///< in the whole file
    std::size_t rows = 0, in_window = 0;
    std::optional<double> median_precision;

    /// The part of the window that the dots fill.
    Outline outline() const;
    /// Warns if much of the window is empty. `effect` ends the sentence.
    void warn_if_unfilled(Log& log, std::string_view effect) const;
};

struct MeasuredKeys {
    std::filesystem::path file;
    LocalizationFormat format;
    RegionKeys part;
    double merge = 0;
    int max_gap = 1;

    void declare(Keys& keys);
    void check(Problems& problems) const { part.check(problems); }

    /// For such a table of a stored case. Version 0.1 merged points whatever their frames.
    static void migrate_stored(Json& table);

    /// Reads, crops and merges. The window of a microscope's table defaults to the points' bounding box, and with
    /// `always_framed` so does that of Vivace's own.
    MeasuredPoints read(Log& log, bool always_framed = false) const;
};

}  // namespace vivace::receptors
