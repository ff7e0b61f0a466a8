#pragma once

// Small dense matrices, as plain data.

#include <optional>
#include <vector>

namespace vivace {

/// A matrix by columns.
using Columns = std::vector<std::vector<double>>;

/// Of a square matrix; nothing if it is singular or not finite.
std::optional<Columns> inverse(const Columns& matrix);

}  // namespace vivace
