#pragma once

// The Cahn-Hilliard part of a step. equations/cahn_hilliard.hpp has the method.

#include "vivace/models/tumor/equations/cahn_hilliard.hpp"
#include "vivace/models/tumor/mixture/state.hpp"

namespace vivace::tumor {

/// Stores a phase's potential and, unless `mobile` is null, the tumor's mobile part. It also brings the fractions'
/// ghosts.
template <class Space, class Real = typename Space::Real>
void evaluate_potential(State<Space>& state, const Constants& c, Phase phase, View<typename Space::Real> potential,
                        View<typename Space::Real> mobile = {}) {
    Space& space = state.space();
    Tissue<Real>& tissue = state.tissue;
    std::array<View<Real>, 1> elastic{phase == Phase::matrix ? state.elastic_potential : View<Real>()};
    std::vector<GridField<Real>> copies;
    const Sampler<Real> sample = state.sampler(elastic, copies);
    space.for_each({{tissue.viable, tissue.dead, tissue.matrix}}, Potential<Real>{.interface = c.interface,
                                                                                  .matrix = c.matrix,
                                                                                  .phase = phase,
                                                                                  .tissue = tissue.view(),
                                                                                  .sample = sample,
                                                                                  .elastic = elastic[0],
                                                                                  .spacing = space.spacings(),
                                                                                  .tail_length = Real(c.tail_length()),
                                                                                  .potential = potential,
                                                                                  .mobile = mobile});
}

/// Solves Eyre's linear problem for the phase's new potential, and then applies its limited fluxes.
template <class Space, class Real = typename Space::Real>
void relax(State<Space>& state, const Constants& c, Phase phase, double step, Stopping effort) {
    Space& space = state.space();
    Tissue<Real>& tissue = state.tissue;
    const Interface& interface = c.interface;
    const bool is_tumor = phase == Phase::tumor;
    const double mobility = is_tumor ? interface.tumor_mobility : interface.matrix_mobility;
    const View<Real> potential = is_tumor ? state.tumor_potential : state.matrix_potential;
    if (mobility == 0) return evaluate_potential(state, c, phase, potential);
    GridVector<Real> faces;
    {
        // The solve starts from the last step's potential. The source is far rougher, and a single cycle from there
        // leaves enough of that roughness to ripple the edge on fine grids.
        GridField<Real> source = space.scratch();
        {
            GridField<Real> mobile = is_tumor ? space.scratch() : GridField<Real>();
            evaluate_potential(state, c, phase, source, mobile);
            space.redo_seams({{tissue.viable, tissue.dead, tissue.matrix}, Ghosts<Real>::bounded});
            if (is_tumor) space.exchange({{mobile}, Ghosts<Real>::bounded});
            faces = space.on_faces(Mobility<Real>{.mobile = is_tumor ? mobile : tissue.matrix,
                                                  .half_step_mobility = Real(step * mobility / 2)});
        }
        GridField<Real> change = space.zeros();
        const PhaseProblem<Real> problem{
            .change = change,
            .potential = potential,
            .source = source,
            .mobility = faces,
            .stabilizer = 2 * interface.well_depth + (is_tumor ? 0 : c.matrix.restoring),
            .stiffness = square(is_tumor ? interface.tumor_width : interface.matrix_width)};
        effort.light = !effort.tolerance && !is_tumor;  // the matrix is less mobile, and has no sharp edge
        space.solve(is_tumor ? "the tumor's adhesion" : "the matrix's adhesion", problem, effort);
    }
    const CahnHilliardFlux<Real> unlimited{.phase = phase,
                                           .tissue = tissue.view(),
                                           .mobility = faces,
                                           .potential = potential,
                                           .spacing = space.spacings()};
    GridField<Real> outflow_ratio = space.scratch();
    GridField<Real> inflow_ratio = space.scratch();
    GridField<Real> living = space.scratch();
    GridField<Real> dead = is_tumor ? space.scratch() : GridField<Real>();
    space.balance(
        {{potential}},
        FluxLimiterRatios<Real>{.unlimited = unlimited, .outflow_ratio = outflow_ratio, .inflow_ratio = inflow_ratio});
    space.balance({{outflow_ratio, inflow_ratio}, Ghosts<Real>::bounded},
                  LimitedFluxUpdate<Real>{.unlimited = unlimited,
                                          .outflow_ratio = outflow_ratio,
                                          .inflow_ratio = inflow_ratio,
                                          .next_living = living,
                                          .next_dead = dead});
    (is_tumor ? tissue.viable : tissue.matrix) = std::move(living);
    if (is_tumor) tissue.dead = std::move(dead);
}

}  // namespace vivace::tumor
