#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/tasks/cell/paced_cell.hpp"
#include "vivace/models/cardiac/tasks/cell/results.hpp"

namespace vivace::cardiac {
namespace {

class FixedStepCell final : public Simulation {
public:
    FixedStepCell(const PacedCellKeys& keys, const Context& context)
        : keys_(keys), cell_(keys.treated_cell()), dt_(keys.time.step.value()), is_root_(context.ranks.is_root()) {
        MonodomainProblem problem;
        problem.classes = {{.cell = cell_, .stimuli = {0}}};
        problem.stimuli = {keys.pacing};
        problem.sampled = {0};
        problem.numerics = keys.numerics;
        problem.dt = dt_;
        problem.thresholds = keys.thresholds;
        solver_ = make_single_cells(problem, context);
    }

    double time() const override { return static_cast<double>(steps()) * dt_; }
    std::int64_t steps() const override { return solver_->steps(); }

    void advance(double until) override {
        const std::int64_t step = steps();
        const std::vector<double> samples = solver_->advance(until)[0];
        for (std::size_t k = step == 0 ? 0 : 1; k < samples.size(); ++k) {
            const std::int64_t next_beat = step_at(begun_ * keys_.pacing.period, dt_);
            if (begun_ < keys_.pacing.beats && step + static_cast<std::int64_t>(k) == next_beat) {
                if (begun_++ > 0) leave_beat();
                beat_.clear();
            }
            beat_.push_back(samples[k]);
        }
    }

    Row observe() override { return series_row(cell_, present(), keys_.output.currents); }

    std::vector<StateArray> arrays() override { return solver_->arrays(); }

    void state(Archive& archive) override {
        // Every rank has the same cell, which the root alone accounts for.
        is_root_ || archive.restoring() ? solver_->state(archive) : archive.table("unknowns", {});
        if (archive.purpose() == Archive::Purpose::start_from) return;
        Json record{{"begun", begun_}, {"voltage", beat_}, {"apd90", earlier_}, {"abnormal", abnormal_}};
        archive.note("beats", record);
        record.at("begun").get_to(begun_);
        record.at("voltage").get_to(beat_);
        record.at("apd90").get_to(earlier_);
        abnormal_ = record.value("abnormal", 0);
    }

    void conclude(Outcome& outcome, const History& history) override {
        if (beat_.empty()) {
            outcome.answer = "The first beat has not begun.";
            return;
        }
        const bool is_over = steps() >= step_at(begun_ * keys_.pacing.period, dt_);
        const BeatTrace points = trace();
        conclude_cell({biomarkers(points, is_over), earlier_, abnormal_, present()}, cell_, time() - points.back().time,
                      points, history.series, outcome);
    }

private:
    CellState present() const { return cells_of(*solver_, *cell_.model).at(0); }

    BeatTrace trace() const {
        BeatTrace points(beat_.size());
        for (std::size_t k = 0; k < beat_.size(); ++k)
            points[k] = {static_cast<double>(k) * dt_, beat_[k], std::nan("")};
        return points;
    }

    Biomarkers biomarkers(const BeatTrace& points, bool is_over) const {
        const Pulses& pulses = keys_.pacing;
        return biomarkers_of(record_of(points, pulses.start, keys_.thresholds),
                             {.pulse_start = pulses.start,
                              .pulse_end = static_cast<double>(step_at(pulses.start + pulses.duration, dt_)) * dt_,
                              .thresholds = keys_.thresholds,
                              .calcium_base = std::nan(""),
                              .end_voltage = is_over ? std::optional(beat_.back()) : std::nullopt});
    }

    void leave_beat() {
        const Biomarkers found = biomarkers(trace(), true);
        earlier_.push_back(found.apd90);
        abnormal_ += found.is_abnormal() ? 1 : 0;
    }

    const PacedCellKeys& keys_;
    CellKind cell_;
    double dt_;
    bool is_root_;
    std::unique_ptr<Monodomain> solver_;
    int begun_ = 0, abnormal_ = 0;
    std::vector<double> beat_;     // the voltage at each step of the current beat
    std::vector<double> earlier_;  // the APD90 of those before it
};

}  // namespace

std::unique_ptr<Simulation> fixed_step_cell(const PacedCellKeys& keys, const Context& context) {
    return std::make_unique<FixedStepCell>(keys, context);
}

}  // namespace vivace::cardiac
