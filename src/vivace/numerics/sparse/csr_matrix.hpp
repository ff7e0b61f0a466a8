#pragma once

#include "vivace/device/buffer.hpp"
#include "vivace/numerics/sparse/kernels.hpp"
#include "vivace/numerics/sparse/sparse_matrix.hpp"

namespace vivace {

/// A sparse matrix on a device.
class CsrMatrix {
public:
    CsrMatrix() = default;
    CsrMatrix(const SparseMatrix& matrix, Device device);

    std::size_t rows() const { return starts_.size() - 1; }
    CsrView view() const { return {.starts = starts_.view(), .columns = columns_.view(), .values = values_.view()}; }

private:
    Buffer<std::size_t> starts_;
    Buffer<std::int32_t> columns_;
    Buffer<double> values_;
};

}  // namespace vivace
