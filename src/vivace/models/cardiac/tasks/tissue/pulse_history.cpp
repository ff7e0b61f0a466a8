#include "vivace/models/cardiac/tasks/tissue/pulse_history.hpp"

#include <nlohmann/json.hpp>
#include <set>

namespace vivace::cardiac {

std::vector<double> PulseHistory::last_pulses(double time) const {
    std::vector<double> last = earlier_;
    last.resize(std::max(last.size(), stimuli_.size()), -1);
    for (std::size_t i = 0; i < stimuli_.size(); ++i) {
        const Stimulus& stimulus = stimuli_[i];
        const double begun = std::min(std::ceil((time - stimulus.start) / stimulus.period), 1.0 * stimulus.beats);
        const double pulse = stimulus.start + (begun - 1) * stimulus.period;
        if (begun > 0 && pulse + stimulus.duration > since_ && pulse != last[i]) last[i] = std::max(pulse, since_);
    }
    return last;
}

double PulseHistory::last_onset(double time) const {
    const std::vector<double> last = last_pulses(time);
    std::set<double> pulses(last.begin(), last.end());
    pulses.erase(-1);
    return pulses.empty() ? 0 : *pulses.lower_bound(*pulses.rbegin() - 150);
}

void PulseHistory::state(Archive& archive, double time) {
    if (archive.purpose() == Archive::Purpose::start_from || !archive.has_value("pulses")) return;
    std::vector<double> ends;
    for (const Stimulus& stimulus : stimuli_)
        ends.push_back(stimulus.start + (stimulus.beats - 1) * stimulus.period + stimulus.duration);
    Json record{{"since", since_}, {"earlier", earlier_}, {"last", last_pulses(time)}, {"ends", ends}};
    archive.note("pulses", record);
    record.at("since").get_to(since_);
    record.at("earlier").get_to(earlier_);
    if (archive.purpose() != Archive::Purpose::change) return;

    since_ = time;
    record.at("last").get_to(earlier_);
    auto old_ends = record.at("ends").get<std::multiset<double>>();
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (!old_ends.extract(ends[i]).empty() || ends[i] > time) continue;
        log_.warn(
            "stimulus[{}] is over at {:g} ms, before the change at {:g} ms that gives it. Its start counts from "
            "the beginning of the run.",
            i, ends[i], time);
    }
}

}  // namespace vivace::cardiac
