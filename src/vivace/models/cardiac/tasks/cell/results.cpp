#include "vivace/models/cardiac/tasks/cell/results.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"

namespace vivace::cardiac {
namespace {

/// Calls `visit(name, value)` for each result that is one number, flag or count.
template <class Visit> void visit_scalars(const CellResults& results, const Visit& visit) {
    const Biomarkers& beat = results.last;
    visit("apd90", beat.apd90);
    visit("apd50", beat.apd50);
    visit("duration", beat.duration);
    visit("peak", beat.peak);
    visit("rest", beat.rest);
    visit("latency", beat.latency);
    visit("triangulation", beat.triangulation);
    visit("upstroke_velocity", beat.upstroke_velocity);
    visit("calcium_peak", beat.calcium_peak);
    visit("calcium_duration", beat.calcium_duration);
    visit("qnet", beat.qnet);
    visit("afterdepolarization", beat.afterdepolarization);
    visit("repolarization_failure", beat.repolarization_failure);
    visit("abnormal_beats", results.earlier_abnormal + (beat.is_abnormal() ? 1 : 0));
}

std::vector<double> durations_by_beat(const CellResults& results) {
    std::vector<double> durations = results.earlier;
    durations.push_back(results.last.apd90);
    return durations;
}

void give_answer(const CellResults& results, Outcome& outcome) {
    const Biomarkers& beat = results.last;
    if (std::isnan(beat.latency)) {
        outcome.answer = fmt::format("The last pulse did not excite the cell, which reached {:.1f} mV.", beat.peak);
    } else if (std::isnan(beat.apd90)) {
        outcome.answer =
            fmt::format("The last action potential peaked at {:.1f} mV, and has not repolarized.", beat.peak);
    } else {
        outcome.answer = fmt::format("The action potential of beat {} peaks at {:.1f} mV and lasts {:.1f} ms (APD90).",
                                     results.earlier.size() + 1, beat.peak, beat.apd90);
    }
    if (beat.afterdepolarization) outcome.answer += " It has an early afterdepolarization.";
    if (beat.repolarization_failure && (std::isnan(beat.latency) || !std::isnan(beat.apd90)))
        outcome.answer += " The cell stays depolarized.";
    const auto add = [&](const char* label, double value, int digits, const char* unit) {
        if (!std::isnan(value)) outcome.facts.push_back({label, fmt::format("{:.{}f} {}", value, digits, unit)});
    };
    add("APD90", beat.apd90, 1, "ms");
    add("APD50", beat.apd50, 1, "ms");
    add("Peak", beat.peak, 1, "mV");
    add("Rest", beat.rest, 1, "mV");
    add("Calcium duration", beat.calcium_duration, 1, "ms");
    add("qNet", beat.qnet, 4, "µC/µF");
}

void add_beat_figures(double start, const BeatTrace& trace, const Series& series, Outcome& outcome) {
    Series voltage{{"time", ""}, {}};
    Curve calcium;
    for (const BeatPoint<double>& point : trace) {
        voltage.rows.push_back({start + point.time, point.voltage});
        if (!std::isnan(point.calcium))
            calcium.x.push_back(start + point.time), calcium.y.push_back(1000 * point.calcium);
    }
    const bool has_calcium = !calcium.x.empty();
    Plot currents{{"Time (ms)"}, {"Current (pA/pF)"}, {}};
    constexpr std::size_t first_current = 3;
    for (std::size_t k = first_current; k < series.columns.size(); ++k)
        currents.curves.push_back({series.columns[k], {}, {}});
    for (const std::vector<double>& row : series.rows) {
        if (row[0] < start) continue;
        if (trace.empty()) voltage.rows.push_back({row[0], row[1]});
        if (!has_calcium && !std::isnan(row[2])) calcium.x.push_back(row[0]), calcium.y.push_back(1000 * row[2]);
        for (std::size_t k = first_current; k < row.size(); ++k) {
            currents.curves[k - first_current].x.push_back(row[0]);
            currents.curves[k - first_current].y.push_back(row[k]);
        }
    }
    outcome.figures.push_back({"Action potential", "The last beat.", voltage_traces(voltage)});
    if (!calcium.x.empty()) {
        outcome.figures.push_back({"Calcium", "Free calcium in the cytoplasm during that beat.",
                                   Plot{{"Time (ms)"}, {"Calcium (µM)"}, {calcium}}});
    }
    if (!currents.curves.empty())
        outcome.figures.push_back({"Currents", "At the rows of series.csv. Outward is positive.", currents});
}

}  // namespace

Json CellResults::tree(const CellKind& cell) const {
    Json results;
    visit_scalars(*this, [&](const char* name, auto value) { results[name] = value; });
    results["apd90_by_beat"] = durations_by_beat(*this);
    Json& named = results["state"] = {{"V", state.voltage}};
    for (std::size_t k = 0; k < state.states.size(); ++k)
        named[cell.model->description().states[k].name] = cell.bases()[k] + state.states[k];
    return results;
}

std::vector<double> CellResults::values(const CellKind& cell) const {
    std::vector<double> row;
    visit_scalars(*this, [&](const char* /*name*/, auto value) { row.push_back(static_cast<double>(value)); });
    row.reserve(row.size() + earlier.size() + state.states.size() + 2);
    row.insert(row.end(), earlier.begin(), earlier.end());
    row.insert(row.end(), {last.apd90, state.voltage});
    for (std::size_t k = 0; k < state.states.size(); ++k) row.push_back(cell.bases()[k] + state.states[k]);
    return row;
}

FlatResults::Names CellResults::names(const CellKind& cell) const {
    FlatResults::Names all;
    visit_scalars(*this, [&]<class T>(const char* name, T /*value*/) { all.push_back({name, std::is_integral_v<T>}); });
    for (std::size_t beat = 0; beat <= earlier.size(); ++beat) all.push_back({fmt::format("apd90_by_beat[{}]", beat)});
    all.push_back({"state.V"});
    for (const CellDescription::State& own : cell.model->description().states) all.push_back({"state." + own.name});
    return all;
}

Simulation::Row series_row(const CellKind& cell, const CellState& state, const std::vector<std::string>& currents) {
    const std::optional<std::size_t> calcium = cell.model->calcium();
    Simulation::Row row{{"voltage", state.voltage},
                        {"calcium", calcium ? cell.bases()[*calcium] + state.states[*calcium] : std::nan("")}};
    if (currents.empty()) return row;
    const std::vector<double> all = cell.currents(state);
    for (const std::string& name : currents) row.emplace_back(name, all[cell.model->find_current(name).value()]);
    return row;
}

void conclude_cell(const CellResults& results, const CellKind& cell, double start, const BeatTrace& trace,
                   const Series& series, Outcome& outcome) {
    outcome.results = results.tree(cell);
    give_answer(results, outcome);
    add_beat_figures(start, trace, series, outcome);
    if (results.earlier.empty()) return;
    Curve by_beat{"", {}, durations_by_beat(results), Curve::Style::points};
    while (by_beat.x.size() < by_beat.y.size()) by_beat.x.push_back(static_cast<double>(by_beat.x.size() + 1));
    outcome.figures.push_back({"From beat to beat", "The duration settles as sodium and potassium do.",
                               Plot{{"Beat"}, {"APD90 (ms)"}, {by_beat}}});
}

}  // namespace vivace::cardiac
