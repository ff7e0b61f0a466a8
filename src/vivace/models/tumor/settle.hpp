#pragma once

#include "vivace/models/tumor/solutes.hpp"
#include "vivace/models/tumor/space.hpp"

namespace vivace::tumor {

/// Solves for each solute that is not null, from its last solution. The `bathed` walls touch a culture medium.
template <class Space, class Real>
void settle(const Solutes<Real>& solutes, Space& space, Workspace<Real>& work, const TissueView<Real>& tissue,
            const Constants& c, const Walls& bathed, const Stopping& stopping) {
    struct Spread {
        double diffusivity;
        std::optional<double> in_medium = {};
    };
    const auto exchanged = [](const Exchanged& e) { return Spread{e.diffusivity, e.blood_level}; };
    const std::array<Spread, solute_count> spreads{exchanged(c.oxygen),           exchanged(c.glucose),
                                                   exchanged(c.bicarbonate),      exchanged(c.carbon_dioxide),
                                                   {c.growth_factor.diffusivity}, {c.angiogenic_factor.diffusivity},
                                                   {c.enzyme.diffusivity},        {c.drug_delivery.diffusivity, 1},
                                                   exchanged(c.lactate),          {c.fluid.conductivity}};
    const View<Real> absorption = work.take();
    const View<Real> source = work.take();
    for (int i = 0; i < solute_count; ++i) {
        if (solutes[i].data() == nullptr) continue;
        space.for_each(Reactions<Real>{c, Solute(i), tissue, solutes[oxygen], solutes[glucose], absorption, source});
        const auto [d, in_medium] = spreads[i];
        const ScalarProblem<Real> problem{
            solutes[i], source, absorption, {d, d, d}, {}, in_medium ? bathed : Walls{}, in_medium.value_or(0)};
        space.solve(solute_names[i], problem, stopping);
    }
}

}  // namespace vivace::tumor
