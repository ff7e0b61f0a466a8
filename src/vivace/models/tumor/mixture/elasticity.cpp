#include "vivace/models/tumor/mixture/elasticity.hpp"

#include "vivace/models/tumor/equations/elasticity_kernels.hpp"
#include "vivace/numerics/sparse/conjugate_gradients.hpp"

namespace vivace::tumor {

template <class Space>
Elasticity<Space>::Elasticity(Space& space, const Matrix& constants, const Walls& open, View<Real> matrix,
                              const Components<Real>& displacement)
    : space_(space), constants_(constants), matrix_(matrix), displacement_(displacement) {
    const auto gives = [](const std::array<bool, 2>& walls) { return walls[0] || walls[1]; };
    const Deformation<Real> body{.m = constants, .matrix = matrix, .displacement = {}, .spacing = space.spacings()};
    const double dilation = space.reduce(FreeDilation<Real>{body}).sum(0) / static_cast<double>(space.whole().size());
    for (int axis = 0; axis < 3; ++axis) {
        if (gives(open[axis]))
            uniform_stretch_[axis] = Real(dilation / static_cast<double>(std::ranges::count_if(open, gives)));
    }
}

template <class Space> void Elasticity<Space>::clear(const Components<Real>& vector) {
    for (int axis = 0; axis < space_.dimensions(); ++axis) space_.for_each(Assign<Real>{vector[axis]});
}

template <class Space>
void Elasticity<Space>::force(const Components<Real>& moved, bool with_eigenstrain, const Components<Real>& result) {
    const Deformation<Real> body{.m = constants_,
                                 .matrix = matrix_,
                                 .displacement = moved,
                                 .spacing = space_.spacings(),
                                 .uniform_stretch = with_eigenstrain ? uniform_stretch_ : std::array<Real, 3>{}};
    space_.for_each({{moved[0], moved[1], moved[2]}},
                    NetForce<Real>{.body = body, .eigenstrain_weight = Real(with_eigenstrain), .force = result});
}

/// Each component is treated as if it lay in voxels, and the tissue as all cells: near enough to cluster the spectrum.
template <class Space>
void Elasticity<Space>::precondition(const Components<Real>& residual, const Components<Real>& result) {
    clear(result);
    for (int axis = 0; axis < space_.dimensions(); ++axis) {
        ScalarProblem<Real> problem{result[axis], residual[axis]};
        problem.conductivity.fill(constants_.cell_shear);
        problem.conductivity[axis] = constants_.cell_lame + 2 * constants_.cell_shear;
        problem.fixed[axis] = {true, true};
        space_.solve("the displacement", problem, {.cycles = 1});
    }
}

/// What conjugate_gradients() asks for. The residual is the net force.
template <class Space> struct Elasticity<Space>::System {
    using Vector = Components<Real>;
    Elasticity& owner;

    void precondition(const Vector& r, const Vector& z) const { owner.precondition(r, z); }
    void respond(const Vector& d, const Vector& q) const { owner.force(d, false, q); }
    void combine(const Vector& target, double keep, const Vector& other, double weight) const {
        owner.space_.for_each(Combine<Real>{target, Real(keep), other, Real(weight)});
    }
    double dot(const Vector& a, const Vector& b, double size) const {
        return owner.space_.reduce(InnerProduct<Real>{a, b, Real(1 / size)}).sum(0) * square(size);
    }
    double largest(const Vector& r) const { return owner.space_.reduce(InnerProduct<Real>{r, r, 0}).high(0); }
};

template <class Space> int Elasticity<Space>::equilibrate(Workspace<Real>& work, double tolerance) {
    constexpr int most_iterations = 1000;
    constexpr double nothing = 1e-12;
    const auto vector = [&] {
        Components<Real> taken;
        for (int axis = 0; axis < space_.dimensions(); ++axis) taken[axis] = work.take();
        return taken;
    };
    const Components<Real> residual = vector();
    const Components<Real> direction = vector();
    const Components<Real> guess = vector();
    const Components<Real> reaction = vector();
    clear(direction);
    clear(reaction);
    space_.exchange({{matrix_}});
    const System system{*this};
    force(direction, true, residual);
    const double load = system.largest(residual);
    force(displacement_, true, residual);
    const double left = system.largest(residual);

    const CgVectors<Components<Real>> vectors{.solution = displacement_,
                                              .residual = residual,
                                              .direction = direction,
                                              .response = reaction,
                                              .preconditioned = guess};
    const CgLimits limits{.first_residual = left,
                          .final_residual = std::max(tolerance * std::max(load, left), nothing),
                          .most_iterations = most_iterations};
    const auto [iterations, converged] = conjugate_gradients(system, vectors, limits);
    if (!converged)
        throw NumericalError("the solve for the displacement did not converge in {} iterations", iterations);
    return iterations;
}

template <class Space> double Elasticity<Space>::respond(View<Real> potential, View<Real> dilation) {
    space_.exchange({{displacement_[0], displacement_[1], displacement_[2]}});
    const Deformation<Real> body{.m = constants_,
                                 .matrix = matrix_,
                                 .displacement = displacement_,
                                 .spacing = space_.spacings(),
                                 .uniform_stretch = uniform_stretch_};
    return space_.reduce(ElasticEnergy<Real>{body, potential, dilation}).sum(0);
}

VIVACE_TUMOR_SPACES(Elasticity);

}  // namespace vivace::tumor
