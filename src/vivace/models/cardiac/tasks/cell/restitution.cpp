#include "vivace/models/cardiac/tasks/cell/restitution.hpp"

#include "vivace/core/error.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

constexpr double longest_beat = 800;   // ms to wait for the last one to end
constexpr double longest_latency = 4;  // a later upstroke is marginal, and would give the curve a false cliff

/// The last two beats, from the voltage at every step since the first of their pulses. Both end at 90% of the first
/// one's fall. Null unless the second began after the first had ended, and rose as an action potential does.
Json last_beats(const std::vector<double>& voltage, std::int64_t second_pulse, const RestitutionKeys& keys) {
    const auto second = voltage.begin() + second_pulse;
    const double peak = *std::max_element(voltage.begin(), second);
    const double ended = peak - 0.9 * (peak - std::ranges::min(voltage));
    const auto level_for = [&](auto pulse, auto end) {
        const auto highest = std::max_element(pulse, end);
        return keys.thresholds.for_beat(*highest, highest - pulse > step_at(keys.protocol.duration, keys.time.step));
    };
    const std::array levels{level_for(voltage.begin(), second), level_for(second, voltage.end())};
    std::vector<double> times;  // up, down, up, down
    for (std::size_t k = 1; k < voltage.size(); ++k) {
        const bool excited = times.size() % 2 == 1;
        const double level = excited ? ended : levels.at(times.empty() ? 0 : 1);
        if (excited ? voltage[k] <= level : voltage[k - 1] < level && voltage[k] >= level)
            times.push_back((static_cast<double>(k - 1) + crossing(voltage[k - 1], voltage[k], level)) *
                            keys.time.step);
    }
    const double pulse = static_cast<double>(second_pulse) * keys.time.step;
    if (times.size() < 4 || times[0] >= pulse || times[2] > pulse + keys.protocol.duration + longest_latency) return {};
    return {{"diastolic_interval", times[2] - times[1]},
            {"apd90", times[3] - times[2]},
            {"apd90_before", times[1] - times[0]}};
}

class Restitution final : public Task {
public:
    explicit Restitution(const RestitutionKeys& keys)
        : keys_(keys),
          intervals_(coupling_intervals(keys.protocol.longest, keys.protocol.shortest, keys.protocol.step)) {
        std::ranges::reverse(intervals_);
    }

    std::string item_name() const override { return "intervals"; }
    std::size_t items() const override { return intervals_.size(); }
    std::size_t batch_size(std::size_t /*first*/) const override { return simd_width<float>; }

    Results run(std::size_t first, std::size_t end, const Results& /*done*/, const Context& context) override {
        const double dt = keys_.time.step;
        MonodomainProblem cells;
        cells.numerics = keys_.numerics;
        cells.dt = dt;
        std::vector<std::array<std::int64_t, 3>> windows;  // the steps of the last two pulses, and of the end
        for (std::size_t item = first; item < end; ++item) {
            Pulses train = keys_.protocol;
            if (keys_.protocol.kind == RestitutionKeys::Kind::dynamic) train.period = intervals_[item];
            const double last = (train.beats - 1) * train.period;
            const Pulses extra{
                .amplitude = train.amplitude, .duration = train.duration, .start = last + intervals_[item]};
            cells.sampled.push_back(static_cast<std::int32_t>(cells.classes.size()));
            cells.classes.push_back(
                {.cell = keys_.treated_cell(), .stimuli = {cells.stimuli.size(), cells.stimuli.size() + 1}});
            cells.stimuli.insert(cells.stimuli.end(), {train, extra});
            windows.push_back({step_at(last, dt), step_at(extra.start, dt), step_at(extra.start + longest_beat, dt)});
        }
        const auto solver = make_single_cells(cells, context);
        std::vector<std::vector<double>> voltages(windows.size());
        while (solver->steps() < windows.back()[2]) {
            const std::int64_t step = solver->steps();
            const VoltageSamples samples = solver->advance(static_cast<double>(windows.back()[2]) * dt);
            for (std::size_t cell = 0; cell < samples.size(); ++cell) {
                const std::int64_t until = std::min(solver->steps(), windows[cell][2]);
                for (std::int64_t k = std::max(step, windows[cell][0]); k < until; ++k)
                    voltages[cell].push_back(samples[cell][k - step]);
            }
        }
        Results results;
        for (std::size_t cell = 0; cell < windows.size(); ++cell)
            results.push_back(last_beats(voltages[cell], windows[cell][1] - windows[cell][0], keys_));
        return results;
    }

    void conclude(const Results& done, Outcome& outcome) override {
        Series series{{"interval", "diastolic_interval", "apd90", "apd90_before"}, {}};
        for (std::size_t item = 0; item < done.size(); ++item) {
            if (done[item].is_null()) {  // what answers a still shorter interval has skipped beats
                series.rows.clear();
                continue;
            }
            std::vector<double>& row = series.rows.emplace_back(1, intervals_[item]);
            for (const Json& value : done[item]) row.push_back(value);
        }
        outcome.tables["restitution.csv"] = series;
        for (const std::string& name : series.columns) outcome.results[name] = series.column(name);
        outcome.results["steepest_slope"] = outcome.results["shortest_interval"] = Json();
        if (series.rows.empty()) {
            outcome.answer = "The cell did not answer both of the last pulses, even at the longest interval.";
            return;
        }
        const std::vector<double> rest = series.column("diastolic_interval");
        const std::vector<double> duration = series.column("apd90");
        outcome.results["shortest_interval"] = series.rows[0][0];
        outcome.answer = fmt::format(
            "APD90 goes from {:.0f} ms at an interval of {:g} ms to {:.0f} ms at {:g} ms, the shortest that the cell "
            "follows.",
            duration.back(), series.rows.back()[0], duration[0], series.rows[0][0]);
        if (rest.size() > 1) {
            double steepest = -std::numeric_limits<double>::infinity();
            for (std::size_t i = 1; i < rest.size(); ++i)
                steepest = std::max(steepest, (duration[i] - duration[i - 1]) / (rest[i] - rest[i - 1]));
            outcome.results["steepest_slope"] = steepest;
            outcome.facts.push_back({"Steepest slope", fmt::format("{:.2f}", steepest)});
        }
        const std::vector<double> intervals = series.column("interval");
        outcome.figures = {
            {"Restitution", "A slope above 1 makes alternans likely.",
             Plot{{"Diastolic interval (ms)"}, {"APD90 (ms)"}, {{"", rest, duration, Curve::Style::points}}}},
            {"By interval", "In the dynamic protocol, curves that part are alternans.",
             Plot{{"Interval between the last pulses (ms)"},
                  {"APD90 (ms)"},
                  {{"Last beat", intervals, duration}, {"The one before", intervals, series.column("apd90_before")}}}}};
    }

private:
    const RestitutionKeys& keys_;
    std::vector<double> intervals_;
};

}  // namespace

std::unique_ptr<Task> restitution(const RestitutionKeys& keys) { return std::make_unique<Restitution>(keys); }

double restitution_bytes(const RestitutionKeys& keys) {
    const double samples = simd_width<float> * (keys.protocol.longest + longest_beat) / keys.time.step;
    return 2 * sizeof(double) * samples;
}

}  // namespace vivace::cardiac
