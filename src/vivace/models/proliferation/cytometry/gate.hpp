#pragma once

#include "vivace/core/read_keys.hpp"
#include "vivace/io/cytometry/fcs.hpp"

namespace vivace::proliferation {

/// A region of one or two channels, whose events are kept.
struct Gate {
    enum class Axis { linear, log, asinh };

    std::vector<std::string> channels;
    std::optional<double> min, max;
    std::vector<std::array<double, 2>> polygon;
    std::vector<Axis> axes{Axis::linear};
    double cofactor = 150;
    bool invert = false;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// Removes from `events` the numbers of those that the gate does not keep.
    void apply(const FcsDataSet& data, std::vector<std::size_t>& events) const;

private:
    /// A value's place on the plot that the polygon was drawn on.
    double plotted(double value, std::size_t axis) const;
};

}  // namespace vivace::proliferation
