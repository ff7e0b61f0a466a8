#pragma once

#include "vivace/models/tumor/constants.hpp"
#include "vivace/models/tumor/space.hpp"

namespace vivace::tumor {

/// The quasi-static small strain of a tissue whose moduli and strain at rest follow its matrix fraction. The walls
/// let it slide. Displacements lie on faces, normal stresses in voxels and shear stresses on edges; in two
/// dimensions the strain is plane. Defined for float and double.
template <class Real> class Elasticity {
public:
    Elasticity(Space<Real>& space, const Matrix& constants);

    /// Improves the displacement by conjugate gradients, preconditioned with one V-cycle for each component.
    /// Returns the number of iterations.
    int equilibrate(GridField<Real>& matrix, double tolerance);

    struct Response {
        GridField<Real> potential;  ///< the derivative of the energy with the matrix fraction
        GridField<Real> dilation;   ///< the trace of the strain
        double energy;              ///< the sum of the voxels' energy densities
    };
    Response response(GridField<Real>& matrix);

    GridVector<Real> displacement;

private:
    void force(GridField<Real>& matrix, GridVector<Real>& moved, bool with_eigenstrain, GridVector<Real>& result);
    void precondition(const GridVector<Real>& residual, GridVector<Real>& result);

    Space<Real>& space_;
    Matrix constants_;
};

}  // namespace vivace::tumor
