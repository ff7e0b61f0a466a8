#include "vivace/engine/run/simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/results_folder.hpp"

namespace vivace {
namespace {

/// The rows that an earlier release stored may lack columns; those stay empty.
void rearrange(Series& series, std::vector<std::string> columns) {
    for (std::vector<double>& row : series.rows) {
        std::vector<double> wider(columns.size(), std::numeric_limits<double>::quiet_NaN());
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const auto stored = std::ranges::find(series.columns, columns[i]);
            if (stored != series.columns.end()) wider[i] = row[stored - series.columns.begin()];
        }
        row = std::move(wider);
    }
    series.columns = std::move(columns);
}

class TimeLoop final : public Job {
public:
    TimeLoop(std::unique_ptr<Simulation> simulation, double end, TimedOutput output, const Communicator& ranks)
        : simulation_(std::move(simulation)), end_(end), output_(std::move(output)), ranks_(ranks) {}

    Progress progress() const override {
        const double time = simulation_->time();
        return {time / end_, fmt::format("{:.6g} of {:.6g} {}", time, end_, output_.time_unit), simulation_->steps()};
    }

    bool finished() const override { return reached(simulation_->time(), end_); }

    void work() override { simulation_->advance(next_output_); }

    Timeline timeline() override { return {simulation_.get(), end_, output_.time_unit}; }

    void record(ResultsFolder* folder) override {
        if (!std::exchange(begun_, true)) simulation_->begin_output(folder);
        const double time = simulation_->time();
        if (reached(time, next_output_) && (series_.rows.empty() || series_.rows.back()[0] < time))
            take_output(time, folder);
        const double every = output_.every.value();
        next_output_ = std::min(end_, (std::floor(time / every * (1 + 1e-10)) + 1) * every);
    }

    void state(Archive& archive) override {
        simulation_->state(archive);
        if (archive.purpose() == Archive::Purpose::start_from) return;
        Json output{{"columns", series_.columns}, {"rows", series_.rows}, {"frames", frames_.save()}};
        archive.note("output", output);
        if (!archive.restoring()) return;
        output.at("columns").get_to(series_.columns);
        output.at("rows").get_to(series_.rows);
        frames_.load(output.at("frames"));
        next_output_ = end_;  // nothing is due until record() has looked at the clock
    }

    void require_recorded(const ResultsFolder& folder) const override {
        frames_.require_files(folder, simulation_->own_frames(series_.rows.size()));
    }

    void await_output() override { frames_.await(ranks_); }

    void flush(ResultsFolder* folder) override {
        await_output();
        on_root(ranks_, [&] {
            folder->write("series.csv", to_csv(series_));
            frames_.assemble(*folder, simulation_->geometry());
            simulation_->assemble(*folder);
        });
    }

    void conclude(Outcome& outcome, ResultsFolder* folder) override {
        simulation_->conclude(outcome, {series_, frames_, folder});
    }

private:
    void take_output(double time, ResultsFolder* folder) {
        std::vector<std::string> columns{"time"};
        std::vector<double> values{time};
        for (const auto& [name, value] : simulation_->observe()) {
            columns.push_back(name);
            values.push_back(value);
        }
        if (columns != series_.columns) rearrange(series_, std::move(columns));
        simulation_->record(series_.rows.size(), folder);
        series_.rows.push_back(std::move(values));
        await_output();  // first, so that one frame at most is in memory
        if (!output_.fields.empty()) frames_.add(ranks_, folder, time, simulation_->fields(output_.fields));
        on_root(ranks_, [&] {
            if (folder == nullptr || since_written_.seconds() < 1) return;  // often enough to watch a run
            folder->write("series.csv", to_csv(series_));
            since_written_ = {};
        });
    }

    std::unique_ptr<Simulation> simulation_;
    double end_;
    TimedOutput output_;
    const Communicator& ranks_;
    bool begun_ = false;
    double next_output_ = 0;
    Series series_;
    Frames frames_;
    Stopwatch since_written_;
};

}  // namespace

void advance_to(Simulation& simulation, double until) {
    while (!reached(simulation.time(), until)) simulation.advance(until);
}

std::unique_ptr<Job> time_loop(std::unique_ptr<Simulation> simulation, double end, const TimedOutput& output,
                               const Communicator& ranks) {
    return std::make_unique<TimeLoop>(std::move(simulation), end, output, ranks);
}

}  // namespace vivace
