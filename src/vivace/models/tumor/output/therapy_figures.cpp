#include "vivace/models/tumor/output/therapy_figures.hpp"

#include <algorithm>
#include <cmath>

namespace vivace::tumor {
namespace {

/// A row at the time of a dose does not tell, since a change may have added the dose after it.
bool follows_schedule(const Drug& drug, const Curve& recorded) {
    const std::vector<double> events = drug.events();
    for (std::size_t i = 0; i < recorded.x.size(); ++i) {
        const auto is_now = [&](double event) { return std::abs(event - recorded.x[i]) < time_tolerance; };
        const double level = std::isnan(recorded.y[i]) ? 0 : recorded.y[i];
        if (std::abs(level - drug.level(recorded.x[i])) > 1e-9 * level && std::ranges::none_of(events, is_now))
            return false;
    }
    return true;
}

Curve plasma_curve(const Drug& drug, const Series& series, double now) {
    if (std::ranges::count(series.columns, plasma_column(drug)) == 0)
        return {drug.name, {}, {}};  // it has just been added
    Curve recorded{drug.name, series.column("time"), series.column(plasma_column(drug))};
    if (!follows_schedule(drug, recorded)) return recorded;
    Curve exact{drug.name, {}, {}};
    for (const Drug::Sample& sample : drug.course(now)) {
        exact.x.push_back(sample.time);
        exact.y.push_back(sample.concentration);
    }
    return exact;
}

}  // namespace

std::vector<Plot::Mark> dose_marks(const Therapy& therapy, double now) {
    std::vector<Plot::Mark> marks;
    const auto mark = [&](double time, const std::string& label, bool labeled) {
        if (time > now) return;
        auto same = std::ranges::find(marks, time, &Plot::Mark::x);
        if (same == marks.end()) same = marks.insert(same, {time, ""});
        if (labeled) same->label += (same->label.empty() ? "" : " + ") + label;
    };
    for (const Drug& drug : therapy.drugs) {
        for (const Drug::Dose& dose : drug.doses) mark(dose.time, drug.name, &dose == drug.doses.data());
    }
    for (const RadiationFraction& fraction : therapy.fractions)
        mark(fraction.time, "radiation", &fraction == therapy.fractions.data());
    for (const Blockade& blockade : therapy.blockades) mark(blockade.start, "blockade", true);
    return marks;
}

Figure plasma_figure(const Therapy& therapy, const Series& series, double now) {
    Plot levels{{"Time (days)"}, {"Plasma level (µM)"}, {}};
    for (const Drug& drug : therapy.drugs) levels.curves.push_back(plasma_curve(drug, series, now));
    return {"Drugs", "In the plasma, or in the medium.", levels};
}

}  // namespace vivace::tumor
