#pragma once

// The part of a step that finds the flow. equations/flow.hpp has the method.

#include "vivace/models/tumor/equations/flow.hpp"
#include "vivace/models/tumor/equations/free_space.hpp"
#include "vivace/models/tumor/mixture/state.hpp"

namespace vivace::tumor {

/// The share of its content that a voxel is meant to lose in a step, and the share at which the step is taken again.
inline constexpr double courant = 0.25, most_courant = 0.3;

/// The flow that the state's pressure and potentials drive.
template <class Space, class Real = typename Space::Real>
Darcy<Real> darcy_flow(State<Space>& state, const Parameters& parameters) {
    const Interface& interface = parameters.constants.interface;
    return {.tissue = state.tissue.view(),
            .tumor_potential = state.tumor_potential,
            .matrix_potential = state.matrix_potential,
            .pressure = state.pressure,
            .tumor_weight = Real(interface.tumor_tension / (2 * interface.tumor_width)),
            .matrix_weight = Real(interface.matrix_tension / (2 * interface.matrix_width)),
            .mobility = Real(interface.flow_mobility),
            .open = open_walls(parameters.grid),
            .spacing = state.space().spacings()};
}

/// Solves for the pressure, and finds the fastest rate of flow, growth or loss. Returns whether that allows the step,
/// which it then enters in the ledger.
template <class Space, class Real = typename Space::Real>
bool solve_pressure(State<Space>& state, const Parameters& parameters, const Sources<Real>& sources,
                    const Moments& moments, double step, Stopping effort) {
    Space& space = state.space();
    Tissue<Real>& tissue = state.tissue;
    const Constants& c = parameters.constants;
    const Darcy<Real> flow = darcy_flow(state, parameters);
    const auto allows = [&](double rate) {
        if (!(rate * time_tolerance < 0.025))
            throw NumericalError("the flow or the death rate has grown without bound");
        state.fastest_rate = rate;
        return step * rate <= most_courant;
    };
    const double k = c.interface.flow_mobility;
    GridField<Real> source = space.scratch();
    space.exchange({{tissue.viable, tissue.dead, tissue.matrix}, Ghosts<Real>::bounded, 2});
    const auto growth = space.balance({{state.tumor_potential, state.matrix_potential}},
                                      PressureSource<Real>{.flow = flow, .sources = sources, .source = source});
    double rate = growth.high(source_totals::fastest_rate);
    if (c.growth.law == Growth::Law::full) {
        rate = std::max({rate, c.growth.lysis, c.matrix.enzyme_loss + c.matrix.dead_loss + c.matrix.turnover});
    }
    if (!allows(rate)) return false;

    const double all_growth = growth.sum(source_totals::of_tumor) + growth.sum(source_totals::of_matrix);
    const OpenWalls<Real> walls{.monopole = monopole_of(parameters.grid, moments, all_growth, k),
                                .open = flow.open,
                                .spacing = space.spacings()};
    if (walls.monopole.strength != 0) {
        space.for_each(AddWallSource<Real>{.walls = walls, .flow_mobility = Real(k), .source = source});
        // The walls' terms are far the largest, but the tolerance is meant for the tissue's.
        const double from_walls = 2 * k * walls.monopole.bound(parameters.grid) / square(space.spacing());
        if (effort.tolerance) *effort.tolerance /= 1 + from_walls / growth.high(source_totals::largest_source);
    }
    if (k > 0) {
        const ScalarProblem<Real> problem{
            .unknown = state.pressure, .source = source, .conductivity = {k, k, k}, .fixed = flow.open};
        space.solve("pressure", problem, effort);
    }
    space.exchange({{state.pressure}});
    space.for_each(FillWallGhosts<Real>{.walls = walls, .pressure = state.pressure});
    const auto outflow = space.reduce(Outflow<Real>{.flow = flow});
    if (!allows(std::max(outflow.high(0), rate))) return false;
    state.ledger += step * (growth.sum(source_totals::of_tumor) - outflow.sum(0));
    state.ledger_peak = std::max(state.ledger_peak, state.ledger);
    return true;
}

}  // namespace vivace::tumor
