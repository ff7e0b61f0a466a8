#include "vivace/models/cardiac/tasks/cell/paced_cell.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"

namespace vivace::cardiac {
namespace {

/// The features of one beat, from its voltage at every step since its period began. NaN where it has none.
Json features_of(const std::vector<double>& voltage, const PacedCellKeys& keys) {
    const auto peak = std::ranges::max_element(voltage);
    const auto time_through = [&](auto from, double level, double sign) {
        const auto before = std::adjacent_find(from, voltage.end(), [&](double a, double b) {
            return sign * a < sign * level && sign * b >= sign * level;
        });
        if (before == voltage.end()) return std::numeric_limits<double>::quiet_NaN();
        return (static_cast<double>(before - voltage.begin()) + crossing(before[0], before[1], level)) * keys.time.step;
    };
    const bool after_pulse = peak - voltage.begin() > step_at(keys.pacing.start + keys.pacing.duration, keys.time.step);
    const double onset = time_through(voltage.begin(), keys.thresholds.for_beat(*peak, after_pulse), 1);
    const auto duration_to = [&](double level) { return time_through(peak, level, -1) - onset; };
    const double height = *peak - voltage[0];
    return {{"apd90", duration_to(*peak - 0.9 * height)},
            {"apd50", duration_to(*peak - 0.5 * height)},
            {"duration", duration_to(keys.thresholds.repolarization)},
            {"peak", *peak},
            {"rest", voltage[0]},
            {"latency", onset - keys.pacing.start}};
}

class PacedCell final : public Simulation {
public:
    PacedCell(const PacedCellKeys& keys, const Context& context)
        : keys_(keys), cell_(keys.treated_cell()), is_root_(context.ranks.is_root()) {
        MonodomainProblem problem;
        problem.classes = {{.cell = cell_, .stimuli = {0}}};
        problem.stimuli = {keys.pacing};
        problem.sampled = {0};
        problem.numerics = keys.numerics;
        problem.dt = keys.time.step;
        problem.thresholds = keys.thresholds;
        solver_ = make_single_cells(problem, context);
    }

    double time() const override { return static_cast<double>(steps()) * keys_.time.step; }
    std::int64_t steps() const override { return solver_->steps(); }

    void advance(double until) override {
        const std::int64_t step = steps();
        const std::vector<double> samples = solver_->advance(until)[0];
        for (std::size_t k = step == 0 ? 0 : 1; k < samples.size(); ++k) {
            const std::int64_t next_beat = step_at(begun_ * keys_.pacing.period, keys_.time.step);
            if (begun_ < keys_.pacing.beats && step + static_cast<std::int64_t>(k) == next_beat) {
                if (begun_++ > 0) earlier_.push_back(features_of(beat_, keys_)["apd90"]);
                beat_.clear();
            }
            beat_.push_back(samples[k]);
        }
    }

    Row observe() override {
        return {{"voltage", voltages_of<float>(*solver_)[0]}, {"calcium", solver_->calcium()[0]}};
    }

    std::vector<StateArray> arrays() override { return solver_->arrays(); }

    void state(Archive& archive) override {
        // Every rank has the same cell, which the root alone accounts for.
        is_root_ || archive.restoring() ? solver_->state(archive) : archive.table("unknowns", {});
        if (archive.purpose() == Archive::Purpose::start_from) return;
        Json record{{"begun", begun_}, {"voltage", beat_}, {"apd90", earlier_}};
        archive.note("beats", record);
        record.at("begun").get_to(begun_);
        record.at("voltage").get_to(beat_);
        record.at("apd90").get_to(earlier_);
    }

    void conclude(Outcome& outcome, const History& history) override {
        if (beat_.empty()) {
            outcome.answer = "The first beat has not begun.";
            return;
        }
        Json& results = outcome.results = features_of(beat_, keys_);
        std::vector<double> durations = earlier_;
        durations.push_back(results["apd90"]);
        results["apd90_by_beat"] = durations;
        results["state"] = named_state();

        const double peak = results["peak"];
        if (std::isnan(results["latency"].get<double>())) {
            outcome.answer = fmt::format("The last pulse did not excite the cell, which reached {:.1f} mV.", peak);
        } else if (std::isnan(durations.back())) {
            outcome.answer =
                fmt::format("The last action potential peaked at {:.1f} mV, and has not repolarized.", peak);
        } else {
            outcome.answer =
                fmt::format("The action potential of beat {} peaks at {:.1f} mV and lasts {:.1f} ms (APD90).", begun_,
                            peak, durations.back());
            outcome.facts = {{"APD90", fmt::format("{:.1f} ms", durations.back())},
                             {"APD50", fmt::format("{:.1f} ms", results["apd50"].get<double>())}};
        }
        outcome.facts.push_back({"Peak", fmt::format("{:.1f} mV", peak)});
        outcome.facts.push_back({"Rest", fmt::format("{:.1f} mV", beat_[0])});
        add_figures(outcome, history.series, durations);
    }

private:
    Json named_state() const {
        const CellState state = cells_of(*solver_, *cell_.model).at(0);
        Json values{{"V", state.voltage}};
        for (std::size_t k = 0; k < state.states.size(); ++k)
            values[cell_.model->description().states[k].name] = cell_.bases()[k] + state.states[k];
        return values;
    }

    void add_figures(Outcome& outcome, const Series& series, const std::vector<double>& durations) const {
        const double start = time() - static_cast<double>(beat_.size() - 1) * keys_.time.step;
        Series trace{{"time", ""}, {}};
        for (std::size_t k = 0; k < beat_.size(); ++k)
            trace.rows.push_back({start + static_cast<double>(k) * keys_.time.step, beat_[k]});
        outcome.figures.push_back({"Action potential", "The last beat.", voltage_traces(trace)});

        Curve calcium;
        for (const std::vector<double>& row : series.rows) {
            if (row[0] < start) continue;
            calcium.x.push_back(row[0]);
            calcium.y.push_back(1000 * row[2]);
        }
        if (cell_.model->calcium()) {
            outcome.figures.push_back({"Calcium", "Free calcium in the cytoplasm during that beat.",
                                       Plot{{"Time (ms)"}, {"Calcium (µM)"}, {calcium}}});
        }
        if (durations.size() < 2) return;
        Curve by_beat{"", {}, durations, Curve::Style::points};
        while (by_beat.x.size() < durations.size()) by_beat.x.push_back(static_cast<double>(by_beat.x.size() + 1));
        outcome.figures.push_back({"From beat to beat", "The duration settles as sodium and potassium do.",
                                   Plot{{"Beat"}, {"APD90 (ms)"}, {by_beat}}});
    }

    const PacedCellKeys& keys_;
    CellKind cell_;
    bool is_root_;
    std::unique_ptr<Monodomain> solver_;
    int begun_ = 0;
    std::vector<double> beat_;     // the voltage at each step of the current beat
    std::vector<double> earlier_;  // the APD90 of those before it
};

}  // namespace

std::unique_ptr<Simulation> paced_cell(const PacedCellKeys& keys, const Context& context) {
    return std::make_unique<PacedCell>(keys, context);
}

}  // namespace vivace::cardiac
