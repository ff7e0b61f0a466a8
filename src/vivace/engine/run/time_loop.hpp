#pragma once

#include "vivace/engine/run/simulation.hpp"

namespace vivace {

/// What has been kept of a simulation at its output times.
struct Recording {
    Series series;
    Frames frames;
    double next_time = 0;
};

/// The job that takes a simulation from now to its end, with a row and a frame at each output time.
class TimeLoop final : public Job {
public:
    TimeLoop(std::unique_ptr<Simulation> simulation, double end, TimedOutput output, const Context& context)
        : simulation_(std::move(simulation)),
          end_(end),
          output_(std::move(output)),
          ranks_(context.ranks),
          log_(context.log),
          recording_{.series = {}, .frames = Frames(context.device)} {}

    Simulation& simulation() { return *simulation_; }
    Recording& recording() { return recording_; }
    double end() const { return end_; }
    const std::string& time_unit() const { return output_.time_unit; }

    /// Like work(), but toward `until` if that comes before the next output.
    void work_until(double until) { looks_ahead_ = simulation_->approach(recording_.next_time, std::min(until, end_)); }

    Progress progress() const override;
    bool finished() const override { return reached(simulation_->time(), end_); }
    void work() override { work_until(end_); }
    void record(const Destination& destination) override;
    void state(Archive& archive) override;
    void require_recorded(const ResultsFolder& folder) const override;
    void force_output_to_disk() override { recording_.frames.force_to_disk(ranks_); }
    void flush(ResultsFolder* folder) override;
    void conclude(Outcome& outcome, const Destination& destination) override;
    TimeLoop* as_time_loop() override { return this; }

private:
    bool frame_is_due(double time) const;
    void take_output(double time, const Destination& destination);

    std::unique_ptr<Simulation> simulation_;
    double end_;
    TimedOutput output_;
    const Communicator& ranks_;
    Log& log_;
    bool begun_ = false, looks_ahead_ = false;
    Recording recording_;
    Stopwatch since_written_;
};

}  // namespace vivace
