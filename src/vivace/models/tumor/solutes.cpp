#include "vivace/models/tumor/solutes.hpp"

#include "vivace/models/tumor/space.hpp"

namespace vivace::tumor {

template <class Real>
void settle(Solutes<Real>& solutes, Space<Real>& space, const TissueView<Real>& tissue, const Constants& c,
            const Walls& bathed, const Stopping& stopping) {
    struct Transport {
        double diffusivity;
        std::optional<double> in_medium = {};
    };
    const auto exchanged = [](const Exchanged& e) { return Transport{e.diffusivity, e.blood_level}; };
    const std::array<Transport, solute_count> transports{
        exchanged(c.oxygen),           exchanged(c.glucose),
        exchanged(c.bicarbonate),      exchanged(c.carbon_dioxide),
        {c.growth_factor.diffusivity}, {c.angiogenic_factor.diffusivity},
        {c.enzyme.diffusivity},        {c.drug_delivery.diffusivity, 1},
        exchanged(c.lactate),          {c.fluid.conductivity}};
    GridField<Real> absorption = space.scratch();
    GridField<Real> source = space.scratch();
    for (int i = 0; i < solute_count; ++i) {
        if (!solutes[i]) continue;
        space.for_each(Reactions<Real>{c, Solute(i), tissue, solutes[oxygen], solutes[glucose], absorption, source});
        const auto [d, in_medium] = transports[i];
        const ScalarProblem<Real> problem{
            solutes[i], source, absorption, {d, d, d}, {}, in_medium ? bathed : Walls{}, in_medium.value_or(0)};
        space.solve(solute_names[i], problem, stopping);
    }
}

template void settle(Solutes<float>&, Space<float>&, const TissueView<float>&, const Constants&, const Walls&,
                     const Stopping&);
template void settle(Solutes<double>&, Space<double>&, const TissueView<double>&, const Constants&, const Walls&,
                     const Stopping&);

}  // namespace vivace::tumor
