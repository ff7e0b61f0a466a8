#include "vivace/models/cardiac/tasks/cell/restitution.hpp"

#include "vivace/core/error.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"

namespace vivace::cardiac {
namespace {

constexpr double longest_beat = 800;   // ms to wait for the last one to end
constexpr double longest_latency = 4;  // a later upstroke is marginal, and would give the curve a false cliff

/// The last two beats, from a trace that begins with the first of their pulses. Both end at 90% of the first one's
/// fall. Null unless the second began after the first had ended, and rose as an action potential does.
Json last_beats(const BeatTrace& trace, double second_pulse, const RestitutionKeys& keys) {
    using Point = BeatPoint<double>;
    const auto second = std::ranges::lower_bound(trace, second_pulse - 1e-9, {}, &Point::time);
    const auto highest_in = [](auto first, auto end) {
        return *std::ranges::max_element(first, end, {}, &Point::voltage);
    };
    const double peak = highest_in(trace.begin(), second).voltage;
    const double ended = peak - 0.9 * (peak - std::ranges::min(trace, {}, &Point::voltage).voltage);
    const double pulse_length =
        keys.time.step ? static_cast<double>(step_at(keys.protocol.duration, *keys.time.step)) * *keys.time.step
                       : keys.protocol.duration;
    const auto level_for = [&](auto pulse, auto end) {
        const Point highest = highest_in(pulse, end);
        return keys.thresholds.for_beat(highest.voltage, highest.time - pulse->time > pulse_length + 1e-4);
    };
    const std::array levels{level_for(trace.begin(), second), level_for(second, trace.end())};
    std::vector<double> times;  // up, down, up, down
    for (std::size_t k = 1; k < trace.size(); ++k) {
        const Point& before = trace[k - 1];
        const Point& after = trace[k];
        const bool excited = times.size() % 2 == 1;
        const double level = excited ? ended : levels.at(times.empty() ? 0 : 1);
        if (excited ? after.voltage <= level : before.voltage < level && after.voltage >= level)
            times.push_back(std::lerp(before.time, after.time, crossing(before.voltage, after.voltage, level)));
    }
    if (times.size() < 4 || times[0] >= second_pulse ||
        times[2] > second_pulse + keys.protocol.duration + longest_latency)
        return {};
    return {{"diastolic_interval", times[2] - times[1]},
            {"apd90", times[3] - times[2]},
            {"apd90_before", times[1] - times[0]}};
}

/// The pulses before the last.
Pulses train_for(double interval, const RestitutionKeys& keys) {
    Pulses train = keys.protocol;
    if (keys.protocol.kind == RestitutionKeys::Kind::dynamic) train.period = interval;
    return train;
}

Task::Results with_adaptive_step(std::span<const double> intervals, const RestitutionKeys& keys) {
    std::vector<Population::Member> members;
    for (const double interval : intervals) members.push_back({keys.treated_cell(), train_for(interval, keys)});
    Population cells(std::move(members), keys.stepping(), Device::cpu());
    const auto trace_of = [&](int beat, std::span<const double> periods) {
        cells.advance(beat, 0);
        cells.set_periods(periods);
        std::vector<BeatTrace> traces;
        cells.trace(Population::whole_beat, traces);
        cells.require_sound();
        return traces;
    };
    std::vector<BeatTrace> traces = trace_of(keys.protocol.beats - 1, intervals);
    const std::vector<BeatTrace> last = trace_of(keys.protocol.beats, std::vector(intervals.size(), longest_beat));
    Task::Results results;
    for (std::size_t cell = 0; cell < traces.size(); ++cell) {
        const double second_pulse = traces[cell].back().time;
        for (const auto& [time, voltage, calcium] : std::span(last[cell]).subspan(1))
            traces[cell].push_back({second_pulse + time, voltage, calcium});
        results.push_back(last_beats(traces[cell], second_pulse, keys));
    }
    return results;
}

Task::Results with_fixed_step(std::span<const double> intervals, const RestitutionKeys& keys, const Context& context) {
    const double dt = keys.time.step.value();
    MonodomainProblem cells;
    cells.numerics = keys.numerics;
    cells.dt = dt;
    std::vector<std::array<std::int64_t, 3>> windows;  // the steps of the last two pulses, and of the end
    for (const double interval : intervals) {
        const Pulses train = train_for(interval, keys);
        const double last = (train.beats - 1) * train.period;
        const Pulses extra{.amplitude = train.amplitude, .duration = train.duration, .start = last + interval};
        cells.sampled.push_back(static_cast<std::int32_t>(cells.classes.size()));
        cells.classes.push_back(
            {.cell = keys.treated_cell(), .stimuli = {cells.stimuli.size(), cells.stimuli.size() + 1}});
        cells.stimuli.insert(cells.stimuli.end(), {train, extra});
        windows.push_back({step_at(last, dt), step_at(extra.start, dt), step_at(extra.start + longest_beat, dt)});
    }
    const auto solver = make_single_cells(cells, context);
    std::vector<BeatTrace> traces(windows.size());
    while (solver->steps() < windows.back()[2]) {
        const std::int64_t step = solver->steps();
        const VoltageSamples samples = solver->advance(static_cast<double>(windows.back()[2]) * dt);
        for (std::size_t cell = 0; cell < samples.size(); ++cell) {
            const std::int64_t until = std::min(solver->steps(), windows[cell][2]);
            for (std::int64_t k = std::max(step, windows[cell][0]); k < until; ++k)
                traces[cell].push_back({static_cast<double>(k - windows[cell][0]) * dt, samples[cell][k - step], 0});
        }
    }
    Task::Results results;
    for (std::size_t cell = 0; cell < windows.size(); ++cell)
        results.push_back(
            last_beats(traces[cell], static_cast<double>(windows[cell][1] - windows[cell][0]) * dt, keys));
    return results;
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
        const std::span<const double> intervals = std::span(intervals_).subspan(first, end - first);
        return keys_.is_adaptive() ? with_adaptive_step(intervals, keys_) : with_fixed_step(intervals, keys_, context);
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
    const double samples = simd_width<float> * (keys.protocol.longest + longest_beat) / keys.time.step.value_or(0.1);
    return 2 * sizeof(BeatPoint<double>) * samples;
}

}  // namespace vivace::cardiac
