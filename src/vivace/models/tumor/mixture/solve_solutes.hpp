#pragma once

#include "vivace/models/tumor/equations/solutes.hpp"
#include "vivace/models/tumor/grid/space.hpp"

namespace vivace::tumor {

/// A culture medium, if there is one. Its walls hold the levels that it supplies, and let the cells' signals out.
struct CultureMedium {
    Walls walls{};
    double stirring = 0;
};

/// Solves for each solute that is not null, from its last solution. The tissue has the sharp edge.
template <class Space, class Real>
void solve_solutes(const Solutes<Real>& solutes, Space& space, Workspace<Real>& work, const TissueView<Real>& tissue,
                   const Constants& c, const CultureMedium& medium, const Stopping& stopping) {
    struct SoluteTransport {
        double diffusivity;
        std::optional<double> in_medium = {};
    };
    const auto exchanged = [](const Exchanged& e) { return SoluteTransport{e.diffusivity, e.blood_level}; };
    const std::array<SoluteTransport, solute_count> transports{
        exchanged(c.oxygen),           exchanged(c.glucose),
        exchanged(c.bicarbonate),      exchanged(c.carbon_dioxide),
        {c.growth_factor.diffusivity}, {c.angiogenic_factor.diffusivity},
        {c.enzyme.diffusivity},        {c.drug_delivery.diffusivity, 1},
        exchanged(c.lactate),          {c.fluid.conductivity}};
    const View<Real> absorption = work.take();
    const View<Real> source = work.take();
    const auto solve = [&](Solute solute) {
        const auto [d, in_medium] = transports[solute];
        space.for_each(Reactions<Real>{.c = c,
                                       .solute = solute,
                                       .stirring = Real(medium.stirring),
                                       .tissue = tissue,
                                       .levels = solutes,
                                       .diffusivity = Real(d),
                                       .transparent = in_medium ? Walls{} : medium.walls,
                                       .spacing = space.spacings(),
                                       .absorption = absorption,
                                       .source = source});
        const ScalarProblem<Real> problem{.unknown = solutes[solute],
                                          .source = source,
                                          .absorption = absorption,
                                          .conductivity = {d, d, d},
                                          .fixed = in_medium ? medium.walls : Walls{},
                                          .wall_value = in_medium.value_or(0)};
        space.solve(solute_names[solute], problem, stopping);
    };
    // Where the buffer runs out, glucose and bicarbonate depend on each other. A solve to a tolerance iterates them to
    // their fixed point (Picard's method), and one of fixed cycles leaves that to the steps that follow.
    const auto deficit = [&] {
        if (!stopping.tolerance) return 0.0;
        return space.reduce(Deficit<Real>{.level = solutes[bicarbonate], .limit = Real(c.glucose.buffer_limit)}).sum(0);
    };
    solve(oxygen);
    double before = deficit();
    for (int round = 0; round < stopping.cycles; ++round) {
        solve(glucose);
        solve(bicarbonate);
        const double after = deficit();
        if (std::abs(after - std::exchange(before, after)) <= 1e-4 * after) break;
    }
    for (int i = carbon_dioxide; i < solute_count; ++i) {
        if (solutes[i].data() != nullptr) solve(Solute(i));
    }
}

}  // namespace vivace::tumor
