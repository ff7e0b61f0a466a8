#pragma once

// The part of a step in which the tissue grows and flows, and the stroma migrates.

#include "vivace/models/tumor/equations/stroma.hpp"
#include "vivace/models/tumor/mixture/state.hpp"

namespace vivace::tumor {

/// One density of the stroma after a step, which it takes in as many substeps as its own motion needs.
template <class Space, class Real = typename Space::Real>
GridField<Real> migrated(State<Space>& state, const Stroma& kind, View<typename Space::Real> density, Solute signal,
                         const Darcy<Real>& flow, const Sources<Real>& sources, double step) {
    Space& space = state.space();
    Tissue<Real>& tissue = state.tissue;
    const GridVector<Real> drift = [&] {
        GridField<Real> level = state.refined(state.solutes[signal]);
        space.exchange({{level}});
        return space.on_faces(StromaVelocity<Real>{.flow = flow, .signal = level, .chemotaxis = Real(kind.chemotaxis)});
    }();
    const double spread = 2 * space.reduce(MaxOutflowRate<Real>{.drift = drift, .spacing = space.spacings()}).high(0) +
                          2 * space.dimensions() * kind.diffusivity / square(space.spacing());
    const double substeps = std::max(1.0, std::ceil(step * spread / 0.9));
    if (!(substeps < 1e5)) throw NumericalError("vessels or stromal cells move too fast for the grid");

    const Turnover<Real> turnover{.tissue = tissue.view(),
                                  .sample = sources.sample,
                                  .density = density,
                                  .pressure = state.pressure,
                                  .signal = sources.solutes[signal],
                                  .half_effect = Real(sources.c.angiogenic_factor.half_effect),
                                  .sprouting = Real(kind.sprouting),
                                  .over_capacity = Real(1 / kind.capacity),
                                  .renewal = Real(kind.renewal),
                                  .activation = Real(kind.activation),
                                  .recruitment = Real(kind.recruitment),
                                  .crushing = Real(kind.crushing),
                                  .crush_pressure = Real(kind.crush_pressure),
                                  .dead_loss = Real(kind.dead_loss),
                                  .decay = Real(kind.decay)};
    GridField<Real> moved;
    for (int substep = 0; substep < substeps; ++substep) {
        const View<Real> now = moved ? moved : density;
        GridField<Real> next = space.scratch();
        space.balance({{now}, Ghosts<Real>::bounded, 2}, StromaSubstep<Real>{.turnover = turnover,
                                                                             .drift = drift,
                                                                             .density = now,
                                                                             .step = Real(step / substeps),
                                                                             .diffusivity = Real(kind.diffusivity),
                                                                             .spacing = space.spacings(),
                                                                             .next = next});
        moved = std::move(next);
    }
    return moved;
}

/// The stroma and the fractions each move as the other stood at the start of the step.
template <class Space, class Real = typename Space::Real>
void transport(State<Space>& state, const Darcy<Real>& flow, const Sources<Real>& sources, double step) {
    Space& space = state.space();
    Tissue<Real>& tissue = state.tissue;
    const Constants& c = sources.c;
    const auto moved = [&](const Stroma& kind, View<Real> density, Solute signal) {
        return migrated(state, kind, density, signal, flow, sources, step);
    };
    GridField<Real> immune;
    GridField<Real> myofibroblasts;
    if (c.growth.law == Growth::Law::full) {
        // T cells come first, since they leave the blood vessels. The sources do not depend on the vessels.
        if (tissue.immune) immune = moved(c.immune, tissue.immune, growth_factor);
        tissue.blood = moved(c.blood, tissue.blood, angiogenic_factor);
        tissue.lymph = moved(c.lymph, tissue.lymph, angiogenic_factor);
        myofibroblasts = moved(c.myofibroblasts, tissue.myofibroblasts, growth_factor);
    }
    Fractions<GridField<Real>> next{space.scratch(), space.scratch(), space.scratch()};
    space.balance({}, Transport<Real>{.flow = flow,
                                      .sources = sources,
                                      .step = Real(step),
                                      .next = {.viable = next.viable, .dead = next.dead, .matrix = next.matrix}});
    tissue.viable = std::move(next.viable);
    tissue.dead = std::move(next.dead);
    tissue.matrix = std::move(next.matrix);
    if (immune) tissue.immune = std::move(immune);
    if (myofibroblasts) tissue.myofibroblasts = std::move(myofibroblasts);
}

}  // namespace vivace::tumor
