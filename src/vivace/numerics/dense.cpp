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

LinearFit fit_linear(const Columns& columns, const std::vector<double>& response) {
    const auto rows = std::ssize(response);
    Eigen::MatrixXd terms(rows, std::ssize(columns));
    for (Eigen::Index j = 0; j < terms.cols(); ++j)
        terms.col(j) = Eigen::VectorXd::Map(columns[j].data(), rows).normalized();
    auto factors = terms.colPivHouseholderQr();
    const Eigen::Index rank = factors.setThreshold(1e-8).rank();
    const Eigen::VectorXd rotated = factors.householderQ().transpose() * Eigen::VectorXd::Map(response.data(), rows);
    return {rotated.tail(rows - rank).squaredNorm(), static_cast<std::size_t>(rank)};
}

}  // namespace vivace
