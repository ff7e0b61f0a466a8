#pragma once

#include <cmath>

#include "vivace/numerics/sparse/sparse_matrix.hpp"

namespace vivace::cardiac {

/// Some unknowns' rows of A in  m_i dV_i/dt = sum_j A_ij (V_j - V_i),  from `assemble(unknown, builder)`. The columns
/// number the whole tissue's unknowns, so no partition changes their order. Neither the diagonal nor zeros are kept.
template <class Assemble>
SparseMatrix coupling_rows(Device device, std::span<const std::int32_t> unknowns, const Assemble& assemble) {
    const auto assemble_row = [&](std::size_t i, SparseMatrix::Builder& row) {
        assemble(unknowns[i], row);
        double largest = 0;
        for (const SparseMatrix::Entry& entry : row.entries()) largest = std::max(largest, std::abs(entry.value));
        row.erase_if([&](const SparseMatrix::Entry& entry) {
            return entry.column == unknowns[i] || std::abs(entry.value) <= 1e-12 * largest;
        });
    };
    return {device, unknowns.size(), assemble_row};
}

}  // namespace vivace::cardiac
