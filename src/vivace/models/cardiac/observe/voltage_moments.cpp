#include "vivace/models/cardiac/observe/voltage_moments.hpp"

#include <numeric>

#include "vivace/comm/collectives.hpp"

namespace vivace::cardiac {

VoltageMoments::VoltageMoments(const LocalRows& rows, std::span<const double> mass, const Context& context)
    : ranks_(context.ranks) {
    const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
    std::vector<double> shares(rows.size());
    std::ranges::transform(rows.unknowns, shares.begin(), [&](std::int32_t unknown) { return mass[unknown] / total; });
    shares_ = {context.device, shares};
}

Moments VoltageMoments::of(const ObservedTissue& tissue) const {
    const auto on_this_rank = [&]<class Real>(const DeviceVoltage<Real>& voltage) {
        const MomentsOf<Real> kernel{
            .x = voltage.values.view(), .share = shares_.view(), .flags = tissue.maps().excitation()};
        return reduce(shares_.device(), shares_.size(), kernel);
    };
    return all_sum(ranks_, std::visit(on_this_rank, tissue.voltage()));
}

}  // namespace vivace::cardiac
