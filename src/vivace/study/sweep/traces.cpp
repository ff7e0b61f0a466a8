#include "vivace/study/sweep/traces.hpp"

#include "vivace/study/sweep/sensitivity.hpp"

namespace vivace {

std::vector<std::size_t> sample_of(std::vector<std::size_t> runs, std::size_t most) {
    if (runs.size() <= most) return runs;
    const auto scrambled = [](std::size_t run) { return run * 0x9E3779B97F4A7C15ULL; };  // the golden ratio's multiples
    std::ranges::nth_element(runs, runs.begin() + static_cast<std::ptrdiff_t>(most), {}, scrambled);
    runs.resize(most);
    std::ranges::sort(runs);
    return runs;
}

std::vector<std::size_t> runs_to_trace(const SweepTable& table) {
    constexpr std::size_t most_kept = 48;
    constexpr std::size_t most_rejected = 16;
    std::vector<std::size_t> kept;
    std::vector<std::size_t> rejected;
    for (std::size_t run = 0; run < table.statuses.size(); ++run) {
        if (table.statuses[run].exit == Exit::finished) (table.keeps(run) ? kept : rejected).push_back(run);
    }
    std::vector<std::size_t> runs = sample_of(std::move(rejected), most_rejected);
    std::ranges::copy(sample_of(std::move(kept), most_kept), back_inserter(runs));
    return runs;
}

std::vector<Figure> trace_figures(const Design& design, const SweepTable& table, const SweptCase& swept) {
    constexpr std::size_t most_colors = 8;
    constexpr double gap = std::numeric_limits<double>::quiet_NaN();
    std::vector<std::size_t> runs = runs_to_trace(table);
    std::erase_if(runs, [&](std::size_t run) { return swept.results[run].trace.rows.size() < 2; });
    if (runs.empty()) return {};

    const Design::Factor& factor = design.factors[0];
    const std::vector<std::size_t> levels = factor.sampled ? std::vector{most_colors} : levels_of(factor.values);
    const bool has_colors = std::ranges::max(levels) < most_colors;
    const std::vector<std::string>& labels = swept.results[runs.back()].trace.columns;
    std::vector<Figure> figures;
    for (std::size_t column = 1; column < labels.size(); ++column) {
        std::map<std::size_t, Curve> curves;  // each joins the runs of one color
        for (const std::size_t run : runs) {
            const Series& trace = swept.results[run].trace;
            const std::size_t own = std::ranges::find(trace.columns, labels[column]) - trace.columns.begin();
            if (own == trace.columns.size()) continue;
            Curve& curve = curves[!table.keeps(run) ? most_colors : has_colors ? levels[run] : 0];
            curve.name = !table.keeps(run)        ? "Rejected"
                         : has_colors             ? value_text(factor.values[run])
                         : table.accepted.empty() ? ""
                                                  : "Accepted";
            curve.style = table.keeps(run) ? Curve::Style::line : Curve::Style::dashes;
            for (const std::vector<double>& row : trace.rows) curve.x.push_back(row[0]), curve.y.push_back(row[own]);
            curve.x.push_back(gap), curve.y.push_back(gap);
        }
        Plot plot{{labels[0]}, {labels[column]}, {}};
        for (auto& [color, curve] : curves) plot.curves.push_back(std::move(curve));
        figures.push_back(
            {fmt::format("Traces of {}", key_path(swept.name, labels[column])),
             fmt::format("{} of the {} runs{}.", runs.size(), design.runs(), has_colors ? ", by " + factor.key : ""),
             std::move(plot)});
    }
    return figures;
}

}  // namespace vivace
