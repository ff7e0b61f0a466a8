#include "vivace/models/cardiac/observe/probes.hpp"

#include <nlohmann/json.hpp>

#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {

void Probe::declare(Keys& keys) {
    keys.add("name", name, "Its name in the results.").required();
    keys.add("at", at, "It reads the nearest unknown; ties are averaged.").unit("mm").required();
}

Probes::Probes(std::span<const Probe> probes, const std::vector<std::vector<std::int32_t>>& unknowns,
               const Thresholds& levels, double dt, double trace_every)
    : levels_(levels), dt_(dt), trace_stride_(step_at(trace_every, dt)), traces_{{"time"}, {}} {
    for (std::size_t probe = 0; probe < unknowns.size(); ++probe) {
        sampled_.insert(sampled_.end(), unknowns[probe].begin(), unknowns[probe].end());
        first_.push_back(sampled_.size());
        traces_.columns.push_back(probes[probe].name);
    }
    crossings_.resize(sampled_.size());
}

void Probes::note_step(std::size_t sample, double before, double after, std::int64_t step) {
    const auto time_at = [&](double level) {
        return (static_cast<double>(step - 1) + crossing(before, after, level)) * dt_;
    };
    const auto rises_through = [&](double level) { return before < level && after >= level; };
    std::vector<double>& times = crossings_[sample];
    const bool excited = times.size() % 2 == 1;
    if (rises_through(levels_.activation) && (!excited || weak_.erase(sample) > 0)) {
        (excited ? times.back() : times.emplace_back()) = time_at(levels_.activation);
    } else if (!excited && rises_through(levels_.weak())) {
        times.push_back(time_at(levels_.weak()));
        weak_.insert(sample);
    } else if (excited && before > levels_.repolarization && after <= levels_.repolarization) {
        times.push_back(time_at(levels_.repolarization));
        weak_.erase(sample);
    }
}

void Probes::add(const VoltageSamples& samples, std::int64_t first_step) {
    if (samples.empty()) return;

    for (std::size_t k = first_step == 0 ? 0 : 1; k < samples[0].size(); ++k) {
        const std::int64_t step = first_step + static_cast<std::int64_t>(k);
        for (std::size_t s = 0; k > 0 && s < samples.size(); ++s) note_step(s, samples[s][k - 1], samples[s][k], step);
        if (step % trace_stride_ != 0) continue;
        std::vector<double>& row = traces_.rows.emplace_back(first_.size());
        row[0] = static_cast<double>(step) * dt_;
        for (std::size_t probe = 0; probe + 1 < first_.size(); ++probe) {
            for (std::size_t s = first_[probe]; s < first_[probe + 1]; ++s) row[probe + 1] += samples[s][k];
            row[probe + 1] /= static_cast<double>(first_[probe + 1] - first_[probe]);
        }
    }
}

Probes::Beats Probes::beats(std::size_t probe) const {
    const std::span tied(&crossings_[first_[probe]], first_[probe + 1] - first_[probe]);
    Beats beats;
    for (std::size_t k = 0; k < std::ranges::min(tied, {}, &std::vector<double>::size).size(); ++k) {
        double mean = 0;
        for (const std::vector<double>& times : tied) mean += times[k] / static_cast<double>(tied.size());
        (k % 2 == 0 ? beats.activation : beats.repolarization).push_back(mean);
        if (k % 2 == 1) beats.duration.push_back(mean - beats.activation.back());
    }
    return beats;
}

void Probes::state(Archive& archive) {
    if (archive.purpose() == Archive::Purpose::start_from) return;
    Json record{{"crossings", crossings_}, {"weak", weak_}, {"traces", traces_.rows}};
    archive.note("probes", record);
    record.at("crossings").get_to(crossings_);
    weak_ = record.value("weak", std::set<std::size_t>());
    record.at("traces").get_to(traces_.rows);
}

}  // namespace vivace::cardiac
