#include "vivace/models/cardiac/observe/voltage_moments.hpp"

#include <numeric>

#include "vivace/comm/collectives.hpp"

namespace vivace::cardiac {

VoltageMoments::VoltageMoments(const LocalRows& rows, const Discretization& tissue, const Context& context)
    : ranks_(context.ranks) {
    const auto share_of = [&](std::size_t row) { return tissue.mass()[rows.unknowns[row]] / tissue.total_mass(); };
    shares_ = {context.device, tabulate(context.device, rows.size(), share_of)};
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
