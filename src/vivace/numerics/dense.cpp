#include "vivace/numerics/dense.hpp"

#include "vivace/numerics/eigen.hpp"

namespace vivace {

std::optional<Columns> inverse(const Columns& matrix) {
    const auto size = std::ssize(matrix);
    Eigen::MatrixXd entries(size, size);
    for (Eigen::Index j = 0; j < size; ++j) entries.col(j) = Eigen::VectorXd::Map(matrix[j].data(), size);
    const auto factors = entries.fullPivLu();
    if (!entries.allFinite() || !factors.isInvertible()) return std::nullopt;
    Columns columns;
    for (Eigen::Index j = 0; j < size; ++j) {
        const Eigen::VectorXd column = factors.solve(Eigen::VectorXd(Eigen::VectorXd::Unit(size, j)));
        columns.emplace_back(column.begin(), column.end());
    }
    return columns;
}

}  // namespace vivace
