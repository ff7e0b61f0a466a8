#include "vivace/numerics/sparse/csr_matrix.hpp"

namespace vivace {

CsrMatrix::CsrMatrix(const SparseMatrix& matrix, Device device) {
    std::vector<std::size_t> starts(matrix.size() + 1);
    for (std::size_t row = 0; row < matrix.size(); ++row) starts[row + 1] = starts[row] + matrix[row].size();
    Buffer<std::int32_t> columns(device.host(), starts.back());
    Buffer<double> values(device.host(), starts.back());
    const auto copy_row = [&](std::size_t row) {
        std::size_t k = starts[row];
        for (const auto& [column, value] : matrix[row]) {
            columns.view()[k] = column;
            values.view()[k++] = value;
        }
    };
    parallel_for(device, matrix.size(), copy_row, 4096);
    starts_ = {device, starts};
    columns_ = std::move(columns).moved_to(device);
    values_ = std::move(values).moved_to(device);
}

}  // namespace vivace
