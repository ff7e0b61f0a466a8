#include "vivace/models/cardiac/observe/ecg.hpp"

#include <numbers>
#include <numeric>

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

constexpr std::array electrode_names{"RA", "LA", "LL", "V1", "V2", "V3", "V4", "V5", "V6"};
constexpr std::array lead_names{"I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6"};

std::vector<double> twelve_leads(const std::vector<double>& at) {
    const double right = at[0], left = at[1], leg = at[2];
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

void EcgKeys::declare(Keys& keys) {
    keys.add("electrodes", electrodes,
             "Points outside the tissue, by name. RA, LA, LL and V1 to V6 make the 12 leads; without any, those are "
             "placed from the anatomy.")
        .unit("mm");
    keys.add("every", every, "Time between samples.").unit("ms").above(0).at_most(10);
    keys.add("conductivity", conductivity, "Of the surroundings.").unit("S/m").above(0);
}

Named<Vec3> standard_electrodes(const Anatomy& anatomy) {
    // In the torso, with x to the right, y to the front and z up; in mm from the middle of a cavity 80 mm long.
    constexpr std::array<Vec3, 9> places{{{{170, 0, 180}},
                                          {{-130, 0, 180}},
                                          {{-60, 0, -350}},
                                          {{50, 90, 25}},
                                          {{5, 95, 25}},
                                          {{-30, 95, 0}},
                                          {{-65, 85, -20}},
                                          {{-110, 45, -20}},
                                          {{-125, -5, -20}}}};
    const Vec3 up = normalized({{0.65, -0.5, 0.57}});
    const Vec3 anterior = normalized(cross(up, {{0.55, 0.83, 0.1}}));  // the second points to the right ventricle
    Named<Vec3> electrodes;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Vec3 p = (anatomy.length / 80) * places[i];
        electrodes.emplace_back(electrode_names[i], anatomy.origin + dot(p, cross(up, anterior)) * anatomy.lateral +
                                                        dot(p, anterior) * anatomy.anterior +
                                                        (dot(p, up) + anatomy.length / 2) * anatomy.up);
    }
    return electrodes;
}

Ecg::Ecg(const EcgKeys& keys, double capacitance_per_volume, double dt)
    : gain_(capacitance_per_volume / (4 * std::numbers::pi * keys.conductivity)),
      dt_(dt),
      stride_(step_at(keys.every, dt)) {
    for (const auto& [name, place] : keys.electrodes) {
        names_.push_back(name);
        places_.push_back(place);
    }
}

void Ecg::record(Monodomain& tissue, Recording& recording) const {
    const double time = static_cast<double>(tissue.steps()) * dt_;
    if (tissue.steps() % stride_ != 0 || (!recording.empty() && recording.back()[0] == time)) return;
    std::vector<double>& row = recording.emplace_back(1, time);
    for (const double sum : tissue.far_field(places_)) row.push_back(gain_ * sum);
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

/// The QRS complex begins when the leads leave their baseline by 0.5% of their largest swing, and ends once their
/// slope has stayed under 4% of its peak for 15 ms. The T wave ends where the tangent to its last descent meets the
/// baseline.
EcgIntervals measure_intervals(const Series& leads, double onset) {
    const double unknown = std::numeric_limits<double>::quiet_NaN();
    const auto first = std::ranges::find_if(leads.rows, [&](const auto& row) { return row[0] >= onset - 1e-9; });
    if (leads.rows.end() - first < 3) return {unknown, unknown};
    const auto distance = [](const std::vector<double>& a, const std::vector<double>& b) {
        return std::sqrt(std::inner_product(a.begin() + 1, a.end(), b.begin() + 1, 0.0, std::plus(),
                                            [](double x, double y) { return square(x - y); }));
    };
    const double every = first[1][0] - first[0][0];
    std::vector<double> swing, slope;
    for (auto row = first; row + 1 != leads.rows.end(); ++row) {
        swing.push_back(distance(row[0], *first));
        slope.push_back(distance(row[1], row[0]));
    }
    const double largest = std::ranges::max(swing);
    if (largest == 0) return {unknown, unknown};
    const std::ptrdiff_t begin =
        std::ranges::find_if(swing, [&](double x) { return x > 0.005 * largest; }) - swing.begin() - 1;
    const auto steepest = std::ranges::max_element(slope);
    const auto calm =
        std::search_n(steepest, slope.end(), std::lround(std::ceil(15 / every)), 0.04 * *steepest, std::less());
    if (calm == slope.end()) return {unknown, unknown};
    const std::ptrdiff_t end = calm - slope.begin();
    const double qrs = static_cast<double>(end - begin) * every;

    // Only a recording that has come back to the baseline, and well after the complex, has a whole T wave.
    const auto wave =
        std::max_element(swing.begin() + std::min(std::ssize(swing) - 1, end + std::lround(50 / every)), swing.end());
    if (swing.back() > 0.1 * *wave) return {qrs, unknown};
    const auto last_high =
        std::find_if(swing.rbegin(), swing.rend(), [&](double x) { return x >= 0.5 * *wave; }).base() - 1;
    auto descent = last_high;
    for (auto at = last_high; at + 1 != swing.end(); ++at) {
        if (at[0] - at[1] > descent[0] - descent[1]) descent = at;
    }
    return {qrs,
            (static_cast<double>(descent - swing.begin() - begin) + descent[0] / (descent[0] - descent[1])) * every};
}

std::vector<Figure> ecg_figures(const Series& leads, const std::vector<Plot::Mark>& marks) {
    std::vector<Figure> figures;
    const auto add = [&](const char* title, std::size_t first, std::size_t end) {
        Plot plot{{"Time (ms)"}, {"Potential (mV)"}, {}, marks};
        const std::vector<double> times = leads.column("time");
        for (std::size_t column = first; column < end; ++column) {
            Curve& curve = plot.curves.emplace_back(Curve{leads.columns[column], times, {}});
            for (const std::vector<double>& row : leads.rows) curve.y.push_back(row[column]);
        }
        if (first < end)
            figures.push_back(
                {title, "In an infinite conductor, so amplitudes are only indicative. Click a name to hide its curve.",
                 plot});
    };
    const bool twelve =
        leads.columns.size() > 12 && std::equal(lead_names.begin(), lead_names.end(), &leads.columns[1]);
    if (twelve) {
        add("ECG: limb leads", 1, 7);
        add("ECG: chest leads", 7, 13);
    }
    add("ECG: electrodes", twelve ? 13 : 1, leads.columns.size());
    return figures;
}

}  // namespace vivace::cardiac
