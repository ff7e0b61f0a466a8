#include "vivace/models/cardiac/observe/ecg.hpp"

#include <numbers>

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {
namespace {

std::vector<double> twelve_leads(const std::vector<double>& at) {
    const double right = at[0];
    const double left = at[1];
    const double leg = at[2];
    std::vector<double> leads{left - right,
                              leg - right,
                              leg - left,
                              right - (left + leg) / 2,
                              left - (right + leg) / 2,
                              leg - (right + left) / 2};
    for (std::size_t chest = 3; chest < at.size(); ++chest) leads.push_back(at[chest] - (right + left + leg) / 3);
    return leads;
}

}  // namespace

Ecg::Ecg(const EcgKeys& keys, FarField far_field, double capacitance_per_volume, double dt)
    : far_field_(std::move(far_field)),
      gain_(capacitance_per_volume / (4 * std::numbers::pi * keys.conductivity)),
      dt_(dt),
      stride_(step_at(keys.every, dt)) {
    for (const auto& [name, place] : keys.electrodes) {
        names_.push_back(name);
        places_.push_back(place);
    }
}

void Ecg::record(const ObservedTissue& tissue, Recording& recording) const {
    const double time = static_cast<double>(tissue.steps()) * dt_;
    if (tissue.steps() % stride_ != 0 || (!recording.empty() && recording.back()[0] == time)) return;
    std::vector<double>& row = recording.emplace_back(1, time);
    for (const double sum : far_field_.at(places_, tissue)) row.push_back(gain_ * sum);
}

Series Ecg::leads(const Recording& recording) const {
    std::vector<std::size_t> standard;
    for (const char* wanted : electrode_names) {
        const auto found =
            std::ranges::find_if(names_, [&](const auto& name) { return equal_ignoring_case(name, wanted); });
        if (found != names_.end()) standard.push_back(found - names_.begin());
    }
    if (standard.size() < electrode_names.size()) standard.clear();
    std::vector<std::size_t> others;
    for (std::size_t e = 0; e < names_.size(); ++e) {
        if (std::ranges::count(standard, e) == 0) others.push_back(e);
    }

    Series series{{"time"}, {}};
    if (!standard.empty()) series.columns.insert(series.columns.end(), lead_names.begin(), lead_names.end());
    for (const std::size_t e : others) series.columns.push_back(names_[e]);
    for (const std::vector<double>& sample : recording) {
        std::vector<double> row(standard.size());
        std::ranges::transform(standard, row.begin(), [&](std::size_t e) { return sample[1 + e]; });
        if (!standard.empty()) row = twelve_leads(row);
        row.insert(row.begin(), sample[0]);
        for (const std::size_t e : others) row.push_back(sample[1 + e]);
        series.rows.push_back(std::move(row));
    }
    return series;
}

}  // namespace vivace::cardiac
