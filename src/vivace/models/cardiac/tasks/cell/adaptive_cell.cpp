#include <bit>

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/tasks/cell/paced_cell.hpp"
#include "vivace/models/cardiac/tasks/cell/results.hpp"

namespace vivace::cardiac {
namespace {

/// A step is never cut short for an output. It may have passed the simulation's time, at which the cell is then
/// interpolated.
class AdaptiveCell final : public Simulation {
public:
    AdaptiveCell(const PacedCellKeys& keys, const Context& context)
        : keys_(keys),
          cell_(keys.treated_cell()),
          context_(context.alone()),
          is_root_(context.ranks.is_root()),
          lone_(population_from(cell_.initial_state())) {}

    double time() const override { return time_; }
    std::int64_t steps() const override { return steps_; }

    void advance(double until) override {
        constexpr double most_beats = 2000;  // between two pauses
        const double period = keys_.pacing.period;
        time_ = std::min({until, keys_.end(), (lone_.beat() + most_beats) * period});
        const int beat = std::max(static_cast<int>(std::ceil(time_ / period * (1 - 1e-11))) - 1, lone_.beat());
        const double phase = reached(time_, (beat + 1) * period) ? Population::whole_beat : time_ - beat * period;
        if (beat == keys_.pacing.beats - 1) {
            if (beat > lone_.beat()) lone_.advance(beat, 0);
            lone_.trace(phase, traces_);
        } else if (beat > lone_.beat() || member().lane.time[0] < phase) {
            lone_.advance(beat, phase);
        }
        lone_.require_sound();
        steps_ = static_cast<std::int64_t>(member().lane.steps[0]);
    }

    Row observe() override { return series_row(cell_, present(), keys_.output.currents); }

    std::vector<StateArray> arrays() override {
        std::vector<StateArray> all = as_tissue()->arrays();
        *std::ranges::find(all, "activations", &StateArray::name) =
            state_array("activations", Buffer<std::int32_t>(context_.device, std::vector{lone_.activations(0)}), 1);
        return all;
    }

    void state(Archive& archive) override {
        // Every rank has the same cell, which the root alone accounts for.
        const std::unique_ptr<Monodomain> tissue = as_tissue();
        is_root_ || archive.restoring() ? tissue->state(archive) : archive.table("unknowns", {});
        if (archive.purpose() == Archive::Purpose::start_from) {
            lone_ = population_from(cells_of(*tissue, *cell_.model).at(0));
            return;
        }
        MemberState own = member();
        auto fields = std::bit_cast<std::array<double, paced_lane_fields>>(own.lane);
        Json stepper{
            {"time", time_}, {"beat", lone_.beat()}, {"lane", fields}, {"values", own.values}, {"rates", own.rates}};
        archive.value("adaptive", stepper);
        Json record{{"apd90", earlier()}, {"trace", Json::array()}};
        for (const auto& [time, voltage, calcium] : traces_[0]) record["trace"].push_back({time, voltage, calcium});
        archive.note("beats", record);
        if (!archive.restoring()) return;

        time_ = stepper.at("time");
        const int beat = stepper.at("beat");
        own.lane = std::bit_cast<PacedLane<OneLane>>(stepper.at("lane").get_to(fields));
        stepper.at("values").get_to(own.values);
        stepper.at("rates").get_to(own.rates);
        if (archive.purpose() == Archive::Purpose::change) own.rewind(time_ - beat * keys_.pacing.period);
        steps_ = static_cast<std::int64_t>(own.lane.steps[0]);
        record.at("apd90").get_to(restored_durations_);
        traces_[0].clear();
        for (const Json& point : record.at("trace")) {
            if (point.at(0) <= own.lane.time[0]) traces_[0].push_back({point.at(0), point.at(1), point.at(2)});
        }
        lone_ = population_from(own.now());
        lone_.restore(beat, {own});
    }

    void conclude(Outcome& outcome, const History& history) override {
        if (time_ == 0) {
            outcome.answer = "The first beat has not begun.";
            return;
        }
        conclude_cell({lone_.biomarkers(0), earlier(), static_cast<int>(member().lane.abnormal_beats[0]), present()},
                      cell_, beat_start(), traces_[0], history.series, outcome);
    }

private:
    Population population_from(CellState initial) const {
        return {{{cell_, keys_.pacing, std::move(initial)}}, keys_.stepping(), Device::cpu()};
    }

    const MemberState& member() { return lone_.states()[0]; }
    double beat_start() const { return lone_.beat() * keys_.pacing.period; }

    CellState present() {
        const bool is_over = reached(time_, beat_start() + keys_.pacing.period);
        return is_over ? member().now() : member().at(time_ - beat_start());
    }

    std::vector<double> earlier() const {
        std::vector<double> durations = restored_durations_;
        std::ranges::copy(lone_.earlier_durations(0), back_inserter(durations));
        return durations;
    }

    /// The cell as the tissue's solver would hold it. It is stored and lent in that form, so that a run with either
    /// kind of step can start from one with the other.
    std::unique_ptr<Monodomain> as_tissue() {
        MonodomainProblem problem;
        problem.classes = {{.cell = cell_, .initial = present()}};
        problem.numerics = {.precision = keys_.numerics.precision, .lazy_steps = 1};
        problem.dt = default_time_step;
        problem.thresholds = keys_.thresholds;
        return make_single_cells(std::move(problem), context_);
    }

    const PacedCellKeys& keys_;
    CellKind cell_;
    Context context_;
    bool is_root_;
    Population lone_;
    double time_ = 0;
    std::int64_t steps_ = 0;
    std::vector<double> restored_durations_;
    std::vector<BeatTrace> traces_ = std::vector<BeatTrace>(1);  // of the run's last beat
};

}  // namespace

std::unique_ptr<Simulation> adaptive_cell(const PacedCellKeys& keys, const Context& context) {
    return std::make_unique<AdaptiveCell>(keys, context);
}

}  // namespace vivace::cardiac
