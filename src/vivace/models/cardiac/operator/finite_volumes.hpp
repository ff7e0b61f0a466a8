#pragma once

// Cell-centered finite volumes for div(D grad V) on tetrahedra: a two-point flux, and a least-squares correction for
// what it misses where the mesh is not orthogonal in the metric of D. The two-point flux with its harmonic mean is
// the textbook one, and Langguth et al.'s LYNX has such a stencil of 16 neighbors. The correction is our own.
//
// Take the face between the tetrahedra a and b, with their centers x_a and x_b and the face's center x_f (mm), its area
// vector N out of a (mm^2), and the tensors D_a and D_b (mm^2/ms). The flux into a, in mV mm^3/ms, is
//
//     F = t (V_b - V_a) + beta v . g
//
//     r_a = (x_f - x_a) . N / (N . D_a N)      r_b = (x_b - x_f) . N / (N . D_b N)      t = 1 / (r_a + r_b)
//     v = t (r_a D_a N + r_b D_b N - (x_b - x_a))
//
// Here g is the gradient of the least-squares plane through eight samples of V: one across each face of a and of b.
// At the surface a mirror point with the tetrahedron's own value stands in for the neighbor. The weight beta is 1,
// unless stability.hpp has halved it. The scheme conserves charge, and is exact for linear fields away from the
// surface where D is uniform. Its matrix is not symmetric, and has no maximum principle.

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/numerics/sparse/sparse_matrix.hpp"

namespace vivace::cardiac {

/// Adds the fluxes into one tetrahedron. `halvings` is as in assemble().
void add_volume_row(const Discretization& tissue, const Diffusivities& diffusivities, std::int32_t unknown,
                    std::span<const std::uint8_t> halvings, SparseMatrix::Builder& row);

}  // namespace vivace::cardiac
