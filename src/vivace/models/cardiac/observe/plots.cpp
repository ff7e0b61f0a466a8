#include "vivace/models/cardiac/observe/plots.hpp"

#include <algorithm>
#include <cmath>

#include "vivace/models/cardiac/observe/ecg_keys.hpp"

namespace vivace::cardiac {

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

Plot voltage_traces(const Series& traces) {
    Plot plot{{"Time (ms)"}, {"Voltage (mV)"}, {}};
    for (std::size_t column = 1; column < traces.columns.size(); ++column) {
        Curve& curve = plot.curves.emplace_back(Curve{traces.columns[column], {}, {}});
        for (std::size_t row = 0; row < traces.rows.size(); ++row) {
            // While the voltage stays near the last point drawn, more points would draw the same line.
            const bool last = row + 1 == traces.rows.size();
            if (row > 0 && !last && std::abs(traces.rows[row + 1][column] - curve.y.back()) < 0.2) continue;
            curve.x.push_back(traces.rows[row][0]);
            curve.y.push_back(traces.rows[row][column]);
        }
    }
    return plot;
}

}  // namespace vivace::cardiac
