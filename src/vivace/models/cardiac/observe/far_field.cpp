#include "vivace/models/cardiac/observe/far_field.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/device/host_loops.hpp"

namespace vivace::cardiac {

FarField::FarField(const LocalRows& rows, std::span<const Vec3> positions, const Context& context)
    : ranks_(context.ranks) {
    const auto source_in = [&](std::size_t row) {
        const Vec3& at = positions[rows.unknowns[row]];
        return CurrentSource{.x = static_cast<float>(at[0]),
                             .y = static_cast<float>(at[1]),
                             .z = static_cast<float>(at[2]),
                             .current_per_change = 1 / rows.scales[row]};
    };
    sources_ = {context.device, tabulate(context.device, rows.size(), source_in)};
}

std::vector<double> FarField::at(std::span<const Vec3> points, const ObservedTissue& tissue) const {
    const auto in_precision = [&]<class Real>(const DeviceVoltage<Real>& voltage) {
        const View<Real> change = voltage.scratch.view();
        voltage.diffusion.sweep(
            voltage.values,
            Diffuse<Real>{.matrix = voltage.diffusion.view(), .from = voltage.values.view(), .to = change, .keep = 0});
        std::vector<double> sums;
        while (sums.size() < points.size()) {
            SumFarField<Real> kernel{.change = change, .sources = sources_.view(), .places = {}, .count = 0};
            for (; kernel.count < kernel.electrodes && sums.size() + kernel.count < points.size(); ++kernel.count)
                std::ranges::copy(points[sums.size() + kernel.count], kernel.places[kernel.count].begin());
            const auto totals = all_sum(ranks_, reduce(sources_.device(), sources_.size(), kernel));
            for (int e = 0; e < kernel.count; ++e) sums.push_back(totals.value(e));
        }
        return sums;
    };
    return std::visit(in_precision, tissue.voltage());
}

}  // namespace vivace::cardiac
