#pragma once

// Figures as data. A model says what to show; web/figures.js decides how it looks. NaN is a missing value.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "vivace/core/json.hpp"
#include "vivace/core/vec3.hpp"

namespace vivace {

struct Axis {
    std::string label;  ///< with its unit: "Time (ms)"
    bool logarithmic = false;
};

struct Curve {
    enum class Style { line, dashes, steps, points, bars };
    std::string name;
    std::vector<double> x, y;
    Style style = Style::line;
    std::vector<double> low = {}, high = {};  ///< a band around a line, or error bars on points and bars
};

struct Plot {
    /// A labeled vertical line, such as a dose.
    struct Mark {
        double x;
        std::string label;
    };
    Axis x, y;
    std::vector<Curve> curves;
    std::vector<Mark> marks = {};
    bool equal_axes = false;  ///< for a map
};

/// A quantity shown in color. A figure offers a choice of its layers, and a slider over a layer's frames.
struct Layer {
    struct Frame {
        std::string label;
        std::vector<float> values;
    };
    std::string label;  ///< with its unit
    std::vector<Frame> frames;
};

/// Values on a grid, x varying fastest.
struct Heatmap {
    Axis x, y;
    std::vector<double> xs, ys;
    std::vector<Layer> layers;
    bool equal_axes = true;
};

/// A surface to turn in 3-D, with values at its points. Without triangles, the points themselves.
struct Scene {
    std::string unit;
    std::vector<Vec3> points;
    std::vector<std::int32_t> triangles;
    std::vector<Layer> layers;
};

/// Discs in a plane, which may be others in each frame: a cut through a tissue.
struct Section {
    struct Discs {
        std::vector<float> x, y, radius;
    };
    Axis x, y;
    std::vector<Discs> frames;
    std::vector<std::string> groups;  ///< what the first layer's values 0, 1, ... stand for
    std::vector<Layer> layers;
};

struct Table {
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
};

struct Figure {
    std::string title;
    std::string caption;
    std::variant<Plot, Heatmap, Scene, Section, Table> content;
};

Json to_json(const Figure& figure);

/// "Oxygen (mmHg)", or the name alone where there is no unit.
std::string with_unit(std::string_view name, std::string_view unit);

/// Which of `count` items a slider shows: `most` at most, the first and the last among them.
std::vector<std::size_t> evenly_spread(std::size_t count, std::size_t most);

}  // namespace vivace
