#include "vivace/models/cardiac/tasks/varp/scan.hpp"

#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace::cardiac {
namespace {

constexpr double between_looks = 5;  // ms

/// The order in which a scan of one interval at a time would come to them.
bool comes_before(const std::vector<double>& a, const std::vector<double>& b) {
    return a.size() != b.size() ? a.size() < b.size() : a > b;
}

}  // namespace

IntervalScan::IntervalScan(const VarpSetup& setup, std::size_t site, const Branch& rest, const Observers& observers,
                           int together)
    : setup_(setup),
      keys_(setup.keys),
      site_(site),
      rest_(rest),
      observers_(observers),
      together_(together),
      intervals_(keys_.protocol.premature.intervals()) {}

double IntervalScan::last_pulse() const {
    const Protocol::Train& train = keys_.protocol.train;
    return std::accumulate(record.chosen.begin(), record.chosen.end(), (train.beats - 1) * train.period);
}

Branch IntervalScan::pulsed(const Branch& from, double start, int beats) const {
    Branch copy = from;
    copy.set_pulses(site_, keys_.pulses(start, beats));
    return copy;
}

std::int32_t IntervalScan::far_activations(const Monodomain& tissue) const {
    const std::vector<std::int32_t> counts = tissue.maps().activations();
    std::int32_t most = 0;
    for (std::size_t unknown = 0; unknown < counts.size(); ++unknown) {
        if (setup_.sites[site_].is_far[unknown]) most = std::max(most, counts[unknown]);
    }
    return most;
}

void IntervalScan::try_first_pulse() const {
    Branch branch = pulsed(rest_, 0, 1);
    Monodomain& tissue = branch.tissue();
    for (double time = keys_.protocol.stimulus.duration; far_activations(tissue) == 0;) {
        if (time > keys_.protocol.train.period ||
            (tissue.steps() > 0 && highest_voltage(tissue) < keys_.thresholds.repolarization)) {
            throw LostCapture(
                "S1 does not capture at the site \"{}\": nothing {:g} mm from it is activated. Raise the site's radius "
                "or "
                "protocol.stimulus.amplitude, or move the site; the mesh may also be too coarse to carry a wave.",
                excerpt(setup_.sites[site_].name), keys_.protocol.capture_distance);
        }
        time += between_looks;
        while (tissue.steps() < step_of(time)) tissue.advance(time);
    }
}

/// Pauses fall on fixed times, so that nothing depends on which branches advance together.
double IntervalScan::next_pause(std::int64_t step, double event) const {
    const std::int64_t stride = step_of(between_looks);
    const double look = static_cast<double>(step - step % stride + stride) * keys_.time.step;
    const std::optional<Ecg>& ecg = observers_.ecg;
    return std::min({event, look, ecg ? ecg->next_time(step) : event});
}

void IntervalScan::note_progress(const Monodomain& tissue, ScanRecord::Branch& branch) const {
    branch.step = tissue.steps();
    const Protocol::Train& train = keys_.protocol.train;
    const std::optional<Ecg>& ecg = observers_.ecg;
    if (ecg && branch.step >= step_of((train.beats - 1) * train.period - 20)) ecg->record(tissue, branch.ecg);
}

std::int64_t IntervalScan::advance() {
    if (!std::exchange(record.begun, true)) trunk_ = pulsed(rest_, 0, keys_.protocol.train.beats);
    if (record.trunk.step < step_of(last_pulse() + intervals_.back())) return advance_trunk();
    if (branches_.empty()) launch_group();
    return advance_branches();
}

std::int64_t IntervalScan::advance_trunk() {
    Monodomain& tissue = trunk_.value().tissue();
    const std::int64_t before = tissue.steps();
    const double fork = last_pulse() + intervals_.back();
    const bool pulse_ahead = !record.chosen.empty() && before < step_of(last_pulse());
    if (!record.chosen.empty() && before == step_of(last_pulse()))
        trunk_->restart_count(record.chosen.size() == 1 ? keys_.protocol.train.beats : 1);
    tissue.advance(next_pause(before, pulse_ahead ? last_pulse() : fork));
    note_progress(tissue, record.trunk);
    if (record.chosen.empty() && tissue.steps() == step_of(fork) &&
        far_activations(tissue) < keys_.protocol.train.beats) {
        throw LostCapture(
            "only {} of the {} S1 pulses captured at the site \"{}\". Lengthen protocol.train.period, or raise the "
            "stimulus.",
            far_activations(tissue), keys_.protocol.train.beats, excerpt(setup_.sites[site_].name));
    }
    return tissue.steps() - before;
}

void IntervalScan::launch_group() {
    const double longest = intervals_[record.launched++];
    while (record.launched < intervals_.size() && std::ssize(record.waiting) + 1 < together_)
        record.waiting.push_back(intervals_[record.launched++]);
    if (head_start_ && head_start_->record.step > step_of(last_pulse() + intervals_[record.launched - 1]))
        head_start_.reset();
    record.branches = {head_start_ ? head_start_->record : record.trunk};
    record.branches[0].interval = longest;
    branches_.push_back(pulsed(head_start_ ? head_start_->tissue : trunk_.value(), last_pulse() + longest, 1));
}

void IntervalScan::keep_head_start() {
    constexpr std::size_t intervals_served = 5;
    const std::size_t last = record.launched + intervals_served - 1;
    if (head_start_ || last >= intervals_.size()) return;
    const std::int64_t step = record.branches[0].step;
    const double until = last_pulse() + intervals_[last];
    if (step > step_of(until - between_looks) && step <= step_of(until))
        head_start_.emplace(HeadStart{branches_[0], record.branches[0]});
}

std::int64_t IntervalScan::advance_branches() {
    keep_head_start();
    const std::int64_t now = branches_[0].tissue().steps();
    while (!record.waiting.empty() && now == step_of(last_pulse() + record.waiting.back())) {
        record.branches.push_back({record.waiting.back(), now, record.branches[0].ecg});
        branches_.push_back(pulsed(branches_[0], last_pulse() + record.waiting.back(), 1));
        record.waiting.pop_back();
    }
    double event =
        record.waiting.empty() ? std::numeric_limits<double>::infinity() : last_pulse() + record.waiting.back();

    for (std::size_t b = 0; b < branches_.size(); ++b) {
        const double pulse = last_pulse() + record.branches[b].interval;
        if (now == step_of(pulse)) branches_[b].restart_count(beats_since_count());
        event = std::min(event, now < step_of(pulse) ? pulse : pulse + keys_.protocol.watch);
    }
    Branch::advance_together(branches_, next_pause(now, event));

    const std::int64_t then = branches_[0].tissue().steps();
    const std::int64_t steps = (then - now) * std::ssize(branches_);
    for (std::size_t b = branches_.size(); b-- > 0;) {
        note_progress(branches_[b].tissue(), record.branches[b]);
        const double pulse = last_pulse() + record.branches[b].interval;
        // Below the threshold of repolarization everywhere, nothing can fire again.
        const bool at_rest = then % step_of(between_looks) == 0 &&
                             then > step_of(pulse + keys_.protocol.stimulus.duration) &&
                             highest_voltage(branches_[b].tissue()) < keys_.thresholds.repolarization;
        if (at_rest || then == step_of(pulse + keys_.protocol.watch)) judge(b, at_rest);
    }
    if (branches_.empty()) close_group();
    return steps;
}

void IntervalScan::judge(std::size_t branch, bool at_rest) {
    const Monodomain& tissue = branches_[branch].tissue();
    const Protocol& protocol = keys_.protocol;
    Trial trial{record.chosen};
    trial.intervals.push_back(record.branches[branch].interval);
    const std::vector<std::int32_t> counts = tissue.maps().activations();
    const bool active = !at_rest && highest_voltage(tissue) > protocol.reentry.voltage;
    const bool induced = active && std::ranges::max(counts) >= protocol.reentry.activations;
    trial.verdict = induced ? Verdict::induced : far_activations(tissue) > 0 ? Verdict::captured : Verdict::no_capture;
    trial.outlasted_watch = active && !induced;

    const Trial* earlier = record.inducing();
    const bool leads = induced && (earlier == nullptr || comes_before(trial.intervals, earlier->intervals));
    if (trial.intervals == std::vector{intervals_[0]}) record.first_ecg = record.branches[branch].ecg;
    if (leads) record.inducing_ecg = record.branches[branch].ecg;
    if (induced) {
        const std::vector<double> second = tissue.maps().activation_times(2);
        const std::vector<double> latest = tissue.maps().activation_times(0);
        std::vector<double> cycles;
        for (std::int32_t i = 0; i < std::ssize(counts); ++i) {
            if (counts[i] >= 2 && (trial.exit < 0 || second[i] < second[trial.exit])) trial.exit = i;
            if (counts[i] >= 3) cycles.push_back((latest[i] - second[i]) / (counts[i] - 2));
        }
        const auto median = cycles.begin() + std::ssize(cycles) / 2;
        std::ranges::nth_element(cycles, median);
        trial.cycle_length = *median;
        const double cycle_start = last_pulse() + trial.intervals.back() + protocol.watch - trial.cycle_length;
        if (leads) {
            circuit.assign(latest.size(), std::numeric_limits<float>::quiet_NaN());
            for (std::size_t i = 0; i < latest.size(); ++i) {
                if (latest[i] < cycle_start - 0.2 * trial.cycle_length) continue;  // not part of the last cycle
                const double turns = (latest[i] - latest[trial.exit]) / trial.cycle_length;
                circuit[i] = static_cast<float>((turns - std::floor(turns)) * trial.cycle_length);
            }
        }
    }
    record.trials.insert(std::ranges::upper_bound(record.trials, trial.intervals, comes_before, &Trial::intervals),
                         trial);
    branches_.erase(branches_.begin() + static_cast<std::ptrdiff_t>(branch));
    record.branches.erase(record.branches.begin() + static_cast<std::ptrdiff_t>(branch));
}

void IntervalScan::close_group() {
    std::vector<Trial>& trials = record.trials;
    const auto first =
        std::ranges::find_if(trials, [&](const Trial& trial) { return trial.intervals.size() > record.chosen.size(); });
    const auto stop =
        std::find_if(first, trials.end(), [](const Trial& trial) { return trial.verdict != Verdict::captured; });
    if (!keys_.protocol.exhaustive && stop != trials.end()) {
        trials.erase(stop + 1, trials.end());  // which only a group would have tried
        if (record.inducing() == nullptr) {
            record.inducing_ecg.clear();
            circuit.clear();
        }
    } else if (record.launched < intervals_.size()) {
        return;
    }
    const auto shortest = std::find_if(trials.rbegin(), std::reverse_iterator(first),
                                       [](const Trial& trial) { return trial.verdict == Verdict::captured; });
    record.launched = 0;
    head_start_.reset();
    record.finished = shortest.base() == first || std::ssize(record.chosen) + 1 == keys_.protocol.premature.beats ||
                      (!keys_.protocol.exhaustive && record.inducing() != nullptr);
    if (record.finished) return finish();
    record.chosen = shortest->intervals;
    trunk_->set_pulses(site_, keys_.pulses(last_pulse(), 1));
}

void IntervalScan::finish() {
    record.finished = true;
    record.trunk = {};
    trunk_.reset();
}

void IntervalScan::list(Archive& archive, bool holds) {
    const auto table_of = [&](const std::string& name) { return fmt::format("site_{}_{}", site_, name); };
    const bool has_trunk = record.begun && !record.finished;
    if (holds && archive.restoring()) {
        if (has_trunk) trunk_ = pulsed(rest_, record.chosen.empty() ? 0 : last_pulse(), beats_since_count());
        branches_.clear();
        for (const ScanRecord::Branch& branch : record.branches)
            branches_.push_back(pulsed(rest_, last_pulse() + branch.interval, 1));
    }
    if (has_trunk)
        holds ? trunk_.value().list(archive, table_of("trunk"), record.trunk.step)
              : archive.table(table_of("trunk"), {});
    for (std::size_t b = 0; b < record.branches.size(); ++b) {
        const std::string table = table_of(std::to_string(b));
        holds ? branches_[b].list(archive, table, record.branches[b].step) : archive.table(table, {});
    }
    list_circuit(archive, table_of("circuit"), setup_.tissue().ids(), holds);
}

}  // namespace vivace::cardiac
