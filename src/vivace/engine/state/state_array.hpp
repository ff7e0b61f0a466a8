#pragma once

#include <string>
#include <vector>

#include "vivace/core/number_type.hpp"
#include "vivace/device/buffer.hpp"

namespace vivace {

template <class Real> class Grid;
template <class Real> class GridField;

/// Part of a simulation's state, in the memory where its kernels work on it. Holding this keeps that memory
/// allocated, but after the next step the model may keep something else there.
struct StateArray {
    std::string name;
    Memory memory;
    NumberType type;
    std::size_t first;  ///< in numbers of this type, like the strides
    std::vector<std::size_t> shape;
    std::vector<std::int64_t> strides;
};

template <class T>
StateArray state_array(std::string name, const Buffer<T>& buffer, std::size_t count, std::size_t first = 0) {
    return {std::move(name), buffer.memory(), NumberType::of<T>(), first, {count}, {1}};
}

/// This rank's voxels without their margins, x last.
template <class Real> StateArray state_array(std::string name, const Grid<Real>& grid, const GridField<Real>& field) {
    const auto first = static_cast<std::size_t>(grid.layout().index(grid.own().first));
    StateArray array{std::move(name), field.buffer().memory(), NumberType::of<Real>(), first, {}, {}};
    for (int axis = grid.dimensions() - 1; axis >= 0; --axis) {
        array.shape.push_back(grid.own().length(axis));
        array.strides.push_back(grid.layout().stride[axis]);
    }
    return array;
}

}  // namespace vivace
