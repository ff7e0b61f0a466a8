#pragma once

// Small dense matrices, as plain data.

#include <optional>
#include <vector>

namespace vivace {

/// A matrix by columns.
using Columns = std::vector<std::vector<double>>;

/// Of a square matrix; nothing if it is singular or not finite.
std::optional<Columns> inverse(const Columns& matrix);

/// What a least-squares fit leaves.
struct LinearFit {
    double squares;    ///< the sum of the squared residuals
    std::size_t rank;  ///< how many of the columns are independent
};

LinearFit fit_linear(const Columns& columns, const std::vector<double>& response);

}  // namespace vivace
