#pragma once

#include <variant>

#include "vivace/core/precision.hpp"
#include "vivace/models/cardiac/operator/diffusion_matrix.hpp"

namespace vivace::cardiac {

/// What it took to make explicit diffusion safe on a mesh.
struct Safeguards {
    int substeps = 1;
    double added_capacity = 0;          ///< by the floor, as a share of the tissue's
    double densest_added_capacity = 0;  ///< the most in any one place; found only where the case sets the sub-steps
    int repair_rounds = 0;
    double repaired_share = 0;  ///< of the volume, where the scheme is not exact for linear fields
};

/// A rank's diffusion step in either precision, ready for any number of runs.
struct DiffusionOperator {
    template <class Real> using Matrix = std::shared_ptr<const DiffusionMatrix<Real>>;
    std::variant<Matrix<float>, Matrix<double>> matrix;
    Safeguards safeguards;

    const LocalRows& rows() const {
        return std::visit([](const auto& own) -> const LocalRows& { return own->rows(); }, matrix);
    }
};

/// All of a small system on this rank alone, in sub-steps that the caller knows to be stable.
DiffusionOperator operator_on_one_rank(const SparseMatrix& rows, std::span<const double> mass, double dt, int substeps,
                                       Precision precision, const Context& context);

}  // namespace vivace::cardiac
