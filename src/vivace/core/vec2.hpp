#pragma once

namespace vivace {

/// A point or direction in a plane.
struct Vec2 {
    double x = 0, y = 0;
};

}  // namespace vivace
