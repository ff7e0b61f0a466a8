#include "vivace/models/cardiac/population/biomarkers.hpp"

#include <limits>

namespace vivace::cardiac {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

}  // namespace

Biomarkers biomarkers_of(const BeatRecord<OneLane>& beat, const BeatSetting& setting) {
    const auto time_of = [](const OneLane& event) { return event[0] < 0 ? no_number : event[0]; };
    const double onset = time_of(beat.onset(setting.pulse_end, levels_of<double>(setting.thresholds)));
    const double apd90 = time_of(beat.fallen) - onset;
    const double apd50 = time_of(beat.half_fallen) - onset;
    return {.apd90 = apd90,
            .apd50 = apd50,
            .duration = time_of(beat.repolarized) - onset,
            .peak = beat.peak[0],
            .rest = beat.rest[0],
            .latency = onset - setting.pulse_start,
            .triangulation = apd90 - apd50,
            .upstroke_velocity = beat.upstroke[0],
            .calcium_peak = setting.calcium_base + beat.calcium_peak[0],
            .calcium_duration = time_of(beat.calcium_fallen) - onset,
            .qnet = setting.end_voltage ? beat.charge[0] / 1000 : no_number,
            .afterdepolarization = beat.has_afterdepolarization()[0],
            .repolarization_failure = setting.end_voltage && beat.has_not_repolarized(*setting.end_voltage)[0]};
}

BeatRecord<OneLane> record_of(const BeatTrace& trace, double pulse_start, const Thresholds& thresholds) {
    const BeatLevels<double> levels = levels_of<double>(thresholds);
    const auto point = [&](std::size_t k) { return BeatPoint<OneLane>{trace[k].time, trace[k].voltage, 0}; };
    auto beat = BeatRecord<OneLane>::beginning_at(trace.at(0).voltage, 0);
    for (std::size_t k = 1; k < trace.size(); ++k) beat.follow(point(k - 1), point(k), pulse_start, levels);
    beat.charge = no_number;
    return beat;
}

double calcium_base(const CellKind& cell) {
    const std::optional<std::size_t> state = cell.model->calcium();
    return state ? cell.bases()[*state] : no_number;
}

}  // namespace vivace::cardiac
