#include "vivace/engine/run/time_loop.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"

namespace vivace {
namespace {

double next_multiple(double time, double every) { return (std::floor(time / every * (1 + 1e-10)) + 1) * every; }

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

}  // namespace

Job::Progress TimeLoop::progress() const {
    const double time = simulation_->time();
    return {time / end_, fmt::format("{:.6g} of {:.6g} {}", time, end_, output_.time_unit), simulation_->steps()};
}

void TimeLoop::record(const Destination& destination) {
    if (destination.has_folder && !std::exchange(begun_, true)) simulation_->begin_output(destination.folder);
    const auto& rows = recording_.series.rows;
    const double now = simulation_->time();
    if (std::exchange(looks_ahead_, false)) {
        simulation_->look_ahead(recording_.next_time, [&] { take_output(recording_.next_time, destination); });
    } else if (reached(now, recording_.next_time) && (rows.empty() || rows.back()[0] < now)) {
        take_output(now, destination);
    }
    const double latest = rows.empty() ? now : std::max(now, rows.back()[0]);
    recording_.next_time = std::min(end_, next_multiple(latest, output_.every.value()));
}

bool TimeLoop::frame_is_due(double time) const {
    const std::vector<double>& taken = recording_.frames.times();
    if (output_.fields.empty()) return false;
    return !output_.frames_every || taken.empty() ||
           reached(time, std::min(end_, next_multiple(taken.back(), *output_.frames_every)));
}

void TimeLoop::take_output(double time, const Destination& destination) {
    auto& [series, frames, next_time] = recording_;
    std::vector<std::string> columns{"time"};
    std::vector<double> values{time};
    for (const auto& [name, value] : simulation_->observe()) {
        columns.push_back(name);
        values.push_back(value);
    }
    if (columns != series.columns) rearrange(series, std::move(columns));
    if (destination.has_folder) simulation_->record(series.rows.size(), destination.folder);
    series.rows.push_back(std::move(values));

    const bool takes_frame = destination.keeps_frames && frame_is_due(time);
    if (takes_frame && !output_.thinning.empty()) {
        log_.warn("to stay within 1 GB, the frames are {}. Give output.every for a whole frame at each of its times.",
                  output_.thinning);
    }
    if (!destination.has_folder) {
        if (takes_frame) frames.keep(ranks_, time, simulation_->fields(output_.fields));
        return;
    }
    if (takes_frame) frames.add(ranks_, destination.folder, time, simulation_->fields(output_.fields));
    on_root(ranks_, [&] {
        if (since_written_.seconds() < 1) return;  // often enough to watch a run
        destination.folder->write("series.csv", to_csv(recording_.series));
        since_written_ = {};
    });
}

void TimeLoop::state(Archive& archive) {
    simulation_->state(archive);
    if (archive.purpose() == Archive::Purpose::start_from) return;
    auto& [series, frames, next_time] = recording_;
    Json output{{"columns", series.columns}, {"rows", series.rows}, {"frames", frames.save()}};
    archive.note("output", output);
    if (!archive.restoring()) return;
    output.at("columns").get_to(series.columns);
    output.at("rows").get_to(series.rows);
    frames.load(output.at("frames"));
    next_time = end_;  // nothing is due until record() has looked at the clock
}

void TimeLoop::require_recorded(const ResultsFolder& folder) const {
    recording_.frames.require_files(folder, simulation_->own_frames(recording_.series.rows.size()));
    if (!recording_.series.rows.empty()) simulation_->require_assembled(folder, recording_.series.column("time"));
}

void TimeLoop::flush(ResultsFolder* folder) {
    const Log::Stage stage(log_, "gathering the frames");
    recording_.frames.await(ranks_);
    on_root(ranks_, [&] {
        folder->await();
        folder->write("series.csv", to_csv(recording_.series));
        recording_.frames.assemble(*folder, simulation_->geometry());
        simulation_->assemble(*folder);
    });
}

void TimeLoop::conclude(Outcome& outcome, const Destination& destination) {
    simulation_->conclude(outcome, {.series = recording_.series,
                                    .frames = recording_.frames,
                                    .has_folder = destination.has_folder,
                                    .folder = destination.folder});
}

void advance_to(Simulation& simulation, double until) {
    while (!reached(simulation.time(), until)) simulation.advance(until);
}

std::unique_ptr<Job> time_loop(std::unique_ptr<Simulation> simulation, double end, const TimedOutput& output,
                               const Context& context) {
    return std::make_unique<TimeLoop>(std::move(simulation), end, output, context);
}

}  // namespace vivace
