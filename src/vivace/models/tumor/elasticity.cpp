#include "vivace/models/tumor/elasticity.hpp"

#include "vivace/models/tumor/elasticity_kernels.hpp"

namespace vivace::tumor {
namespace {

template <class Real> GridVector<Real> zero_vector(Grid<Real>& grid) {
    GridVector<Real> vector;
    for (int axis = 0; axis < grid.dimensions(); ++axis) vector[axis] = grid.zeros();
    return vector;
}

}  // namespace

template <class Real>
Elasticity<Real>::Elasticity(Space<Real>& space, const Matrix& constants)
    : displacement(zero_vector(space)), space_(space), constants_(constants) {}

template <class Real>
void Elasticity<Real>::force(GridField<Real>& matrix, GridVector<Real>& moved, bool with_eigenstrain,
                             GridVector<Real>& result) {
    const auto over_spacing = Real(1 / space_.spacing());
    GridVector<Real> normal = space_.scratch_vector();
    GridVector<Real> shear;
    for (int k = space_.dimensions() == 3 ? 0 : 2; k < 3; ++k) shear[k] = space_.scratch();
    space_.for_each({{moved[0], moved[1], moved[2]}},
                    Stress<Real>{{constants_, matrix, moved, over_spacing}, Real(with_eigenstrain), normal, shear});
    space_.for_each({{normal[0], normal[1], normal[2], shear[0], shear[1], shear[2]}},
                    NetForce<Real>{normal, shear, over_spacing, result});
}

/// Each component is treated as if it lay in voxels, and the tissue as all cells: near enough to cluster the spectrum.
template <class Real> void Elasticity<Real>::precondition(const GridVector<Real>& residual, GridVector<Real>& result) {
    for (int axis = 0; axis < space_.dimensions(); ++axis) {
        result[axis].buffer().zero();
        ScalarProblem<Real> problem{result[axis], residual[axis]};
        problem.conductivity.fill(constants_.cell_shear);
        problem.conductivity[axis] = constants_.cell_lame + 2 * constants_.cell_shear;
        problem.fixed[axis] = {true, true};
        space_.solve("the displacement", problem, {.cycles = 1});
    }
}

template <class Real> int Elasticity<Real>::equilibrate(GridField<Real>& matrix, double tolerance) {
    constexpr int most_iterations = 1000;
    constexpr double nothing = 1e-12;
    space_.exchange({{matrix}});
    GridVector<Real> residual = space_.scratch_vector();
    GridVector<Real> direction = zero_vector(space_);
    const auto largest_residual = [&] { return space_.reduce(InnerProduct<Real>{residual, residual, 0}).high(0); };
    force(matrix, direction, true, residual);
    const double load = largest_residual();
    force(matrix, displacement, true, residual);
    double left = largest_residual();
    const double enough = std::max(tolerance * std::max(load, left), nothing);

    GridVector<Real> guess = space_.scratch_vector();
    GridVector<Real> reaction = zero_vector(space_);
    double curvature = 1;
    int iterations = 0;
    for (; left > enough; ++iterations) {
        if (iterations == most_iterations || !std::isfinite(left)) {
            throw NumericalError("the solve for the displacement did not converge in {} iterations", iterations);
        }
        // Exact sums have a fixed point, so the terms are scaled to lie near 1.
        const auto dot = [&](const GridVector<Real>& a, const GridVector<Real>& b) {
            return space_.reduce(InnerProduct<Real>{a, b, Real(1 / left)}).sum(0) * square(left);
        };
        precondition(residual, guess);
        // The flexible form, since a V-cycle is not quite symmetric.
        space_.for_each(Combine<Real>{direction, Real(dot(guess, reaction) / curvature), guess, 1});
        force(matrix, direction, false, reaction);
        curvature = -dot(direction, reaction);
        const auto length = Real(dot(direction, residual) / curvature);
        space_.for_each(Combine<Real>{displacement, 1, direction, length});
        space_.for_each(Combine<Real>{residual, 1, reaction, length});
        left = largest_residual();
    }
    return iterations;
}

template <class Real> typename Elasticity<Real>::Response Elasticity<Real>::response(GridField<Real>& matrix) {
    Response result{space_.scratch(), space_.scratch(), 0};
    space_.exchange({{displacement[0], displacement[1], displacement[2]}});
    const Deformation<Real> body{constants_, matrix, displacement, Real(1 / space_.spacing())};
    result.energy = space_.reduce(ElasticEnergy<Real>{body, result.potential, result.dilation}).sum(0);
    return result;
}

template class Elasticity<float>;
template class Elasticity<double>;

}  // namespace vivace::tumor
