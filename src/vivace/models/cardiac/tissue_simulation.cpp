#include "vivace/models/cardiac/tissue_simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/tissue_results.hpp"

namespace vivace::cardiac {

TissueSimulation::TissueSimulation(const TissueCase& parameters, const Context& context)
    : case_(parameters), context_(context), probes_(parameters, parameters.probed_unknowns()) {
    Membranes membranes = case_.membranes(context);
    membranes.sampled = probes_.sampled();
    std::tie(solver_, safeguards_) = make_solver(case_.tissue(), case_.numerics, std::move(membranes), context);
    all_unknowns_ = join_on_root(context.ranks, solver_->unknowns());
}

void TissueSimulation::advance(double until) {
    const std::optional<Ecg>& ecg = case_.substrate().ecg();
    if (ecg) {
        ecg->record(*solver_, recording_);
        until = std::min(until, ecg->next_time(steps()));
    }
    const std::int64_t first = steps();
    probes_.add(solver_->advance(until), first);
    if (ecg) ecg->record(*solver_, recording_);
}

Simulation::Row TissueSimulation::observe() {
    const Moments voltage = solver_->moments();
    return {{"voltage_min", voltage.extent.low},
            {"voltage_mean", voltage.mean.value()},
            {"voltage_max", voltage.extent.high},
            {"excited_share", voltage.flagged.value()}};
}

template <class T> std::vector<T> TissueSimulation::collected(const std::vector<T>& rows) const {
    const std::vector<T> joined = join_on_root(context_.ranks, rows);
    std::vector<T> values(joined.size());
    for (std::size_t i = 0; i < joined.size(); ++i) values[all_unknowns_[i]] = joined[i];
    return values;
}

BeatTimes TissueSimulation::beat(int which) const {
    BeatTimes times{collected(solver_->beat_times(which, false)), collected(solver_->beat_times(which, true)), {}};
    for (std::size_t i = 0; i < times.activation.size(); ++i) {
        times.duration.push_back(times.activation[i] >= 0 && times.repolarization[i] >= 0
                                     ? times.repolarization[i] - times.activation[i]
                                     : -1);
    }
    return times;
}

std::vector<Field> TissueSimulation::fields(const std::vector<std::string>& names) {
    std::vector<Field> result;
    std::optional<BeatTimes> latest;
    for (const std::string& name : names) {
        const auto add = [&](const char* unit, const auto& values) {
            if (context_.ranks.is_root()) result.push_back(on_mesh(case_.tissue(), name, unit, values));
        };
        if (name == "voltage") {
            add("mV", collected(solver_->voltage()));
        } else if (name == "calcium") {
            add("mM", collected(solver_->calcium()));
        } else if (name == "activations") {
            add("", collected(solver_->activations()));
        } else {
            if (!latest) latest = beat(0);
            add("ms", name == "activation" ? latest->activation
                      : name == "duration" ? latest->duration
                                           : latest->repolarization);
        }
    }
    return result;
}

void TissueSimulation::state(Archive& archive) {
    solver_->state(archive);
    probes_.state(archive);
    if (!case_.ecg || archive.purpose() == Archive::Purpose::start_from) return;
    Json recording = recording_;
    archive.note("ecg", recording);
    recording.get_to(recording_);
}

void TissueSimulation::conclude(Outcome& outcome, const History& history) {
    Findings findings{time(), safeguards_, probes_, recording_, {}, collected(solver_->activations())};
    for (int which = 0; which <= case_.maps.beats.value(); ++which) findings.beats.push_back(beat(which));
    on_root(context_.ranks, [&] { conclude_tissue(case_, findings, history, outcome); });
}

}  // namespace vivace::cardiac
