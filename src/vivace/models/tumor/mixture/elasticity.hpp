#pragma once

#include "vivace/models/tumor/equations/tissue.hpp"
#include "vivace/models/tumor/grid/space.hpp"

namespace vivace::tumor {

/// The quasi-static small strain of a tissue whose moduli and strain at rest follow its matrix fraction. The walls
/// let it slide, and the open ones move as far as unbounded tissue would, on average. Displacements lie on faces,
/// normal stresses in voxels and shear stresses on edges; in two dimensions the strain is plane. Between the levels of
/// blocks a displacement passes as if it lay in voxels, which is of first order there.
template <class Space> class Elasticity {
public:
    using Real = typename Space::Real;

    /// Collective.
    Elasticity(Space& space, const Matrix& constants, const Walls& open, View<Real> matrix,
               const Components<Real>& displacement);

    /// Improves the displacement by conjugate gradients, preconditioned with one V-cycle for each component.
    /// Returns the number of iterations.
    int equilibrate(Workspace<Real>& work, double tolerance);

    /// Returns the sum of the voxels' energy densities. Unless they are null, it stores that energy's derivative with
    /// the matrix fraction, and the trace of the strain.
    double respond(View<Real> potential, View<Real> dilation);

private:
    struct System;

    void clear(const Components<Real>& vector);
    void force(const Components<Real>& moved, bool with_eigenstrain, const Components<Real>& result);
    void precondition(const Components<Real>& residual, const Components<Real>& result);

    Space& space_;
    Matrix constants_;
    View<Real> matrix_;
    Components<Real> displacement_;
    std::array<Real, 3> uniform_stretch_{};
};

}  // namespace vivace::tumor
