#pragma once

// From a microscope's table to points in a window.

#include <nlohmann/json.hpp>

#include "vivace/engine/context/context.hpp"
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
    std::size_t rows = 0, in_window = 0, failed_fits = 0;
    std::optional<double> median_precision;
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
};

/// A table that has been read, cropped and merged. Runs share its points, and the outline that they fill.
class PointTable {
public:
    /// The window of a microscope's table defaults to the points' bounding box, and with `always_framed` so does that
    /// of Vivace's own. Throws InputError. Collective, like the other calls that take a context.
    PointTable(MeasuredKeys keys, bool always_framed, const Context& context);

    const MeasuredPoints& points() const { return *points_; }
    /// All that they depend on, as a key of shared_input().
    const Json& source() const { return source_; }

    /// The part of the window that the points fill.
    std::shared_ptr<const Outline> outline(const Context& context) const;
    /// Warns if much of the window is empty. `effect` ends the sentence.
    void warn_if_unfilled(const Context& context, std::string_view effect) const;

private:
    Json source_;
    std::shared_ptr<const MeasuredPoints> points_;
};

}  // namespace vivace::receptors
