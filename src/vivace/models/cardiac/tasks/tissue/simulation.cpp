#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

#include <numeric>

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/tasks/tissue/results.hpp"

namespace vivace::cardiac {

namespace {

constexpr auto stored_mesh_name = "frames/mesh.vtkhdf";

std::unique_ptr<Monodomain> solver_for(const TissueCase& parameters, const Probes& probes, Safeguards& safeguards,
                                       const Context& context) {
    MonodomainProblem problem = parameters.problem(context);
    problem.sampled = probes.sampled();
    auto made = make_solver(parameters.tissue(), parameters.numerics, std::move(problem), context);
    safeguards = made.second;
    return std::move(made.first);
}

}  // namespace

TissueSimulation::TissueSimulation(TissueCase& parameters, const Context& context)
    : case_(parameters),
      context_(context),
      signature_(parameters.tissue(), context.device),
      probes_(parameters, parameters.probed_unknowns()),
      solver_(solver_for(parameters, probes_, safeguards_, context)),
      about_(parameters.substrate().results(safeguards_)),
      numbering_(parameters.tissue(), solver_->unknowns(), context.ranks),
      nodes_(parameters.tissue().mesh().points.size()) {
    const std::vector<double>& mass = case_.tissue().mass();
    const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
    for (const std::int32_t unknown : solver_->unknowns()) shares_.push_back(mass[unknown] / total);
}

void TissueSimulation::forget_tissue() {
    solver_->forget_tissue(case_.ecg.has_value());
    case_.free_tissue();
}

void TissueSimulation::begin_output(ResultsFolder* folder) {
    on_root(context_.ranks, [&] {
        folder->publish(stored_mesh_name,
                        [&](const std::filesystem::path& file) { write_vtkhdf(file, case_.tissue().mesh()); });
        mesh_.file = folder->path() / stored_mesh_name;
        surface_.emplace(case_.tissue());
        forget_tissue();
    });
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

std::vector<Field> TissueSimulation::fields(const std::vector<std::string>& names) {
    std::vector<Field> result;
    std::optional<BeatTimes> latest;
    for (const std::string& name : names) {
        const auto add = [&](const char* unit, const auto& values) {
            result.push_back(numbering_.field(name, unit, values));
        };
        if (name == "voltage") {
            add("mV", solver_->voltage());
        } else if (name == "calcium") {
            add("mM", solver_->calcium());
        } else if (name == "activations") {
            add("", solver_->activations());
        } else {
            if (!latest) latest.emplace(*solver_, 0);
            add("ms", name == "activation" ? latest->activation
                      : name == "duration" ? latest->duration
                                           : latest->repolarization);
        }
    }
    return result;
}

void TissueSimulation::state(Archive& archive) {
    signature_.list(archive, case_.start_from);
    solver_->state(archive);
    probes_.state(archive);
    if (!case_.ecg || archive.purpose() == Archive::Purpose::start_from) return;
    Json recording = recording_;
    archive.note("ecg", recording);
    recording.get_to(recording_);
}

void TissueSimulation::conclude(Outcome& outcome, const History& history) {
    const Communicator& ranks = context_.ranks;
    const std::vector<std::int32_t> activations = solver_->activations();
    std::vector maps{numbering_.field("share", "", shares_), numbering_.field("activations", "", activations)};
    std::vector<Findings::Beat> beats;
    for (int which = 0; which <= case_.maps.beats.value(); ++which) {
        const BeatTimes times(*solver_, which);
        const auto add = [&](const char* name, const std::vector<double>& values) {
            maps.push_back(numbering_.field(which == 0 ? name : fmt::format("{}_{}", name, which), "ms", values));
            return Findings::Map{all_sum(ranks, MapStatistics(values, shares_)), maps.size() - 1};
        };
        beats.push_back({add("activation", times.activation), add("repolarization", times.repolarization),
                         add("duration", times.duration)});
    }
    const int most = std::ranges::max(all_gather(ranks, std::ranges::max(activations)));
    const std::size_t places = all_sum(ranks, maps[0].box.size());
    on_root_reading(ranks, maps, [&](const std::vector<BoxReader>& readers) {
        conclude_tissue(
            case_, {time(), about_, probes_, recording_, mesh_, nodes_, places, surface_, maps, readers, beats, most},
            history, outcome);
        if (history.has_folder) history.folder->remove(stored_mesh_name);
    });
}

}  // namespace vivace::cardiac
