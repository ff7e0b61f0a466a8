#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/tasks/tissue/results.hpp"

namespace vivace::cardiac {

namespace {

constexpr auto stored_mesh_name = "frames/mesh.vtkhdf";

}  // namespace

TissueSimulation::TissueSimulation(const TissueKeys& keys, const TissueSetup& setup, const Context& context)
    : keys_(keys),
      context_(context),
      start_from_(setup.start_from),
      signature_(setup.substrate.whole().get(), context),
      diffusion_(setup.substrate.diffusion(context)),
      observers_(setup.substrate.observers(diffusion_.rows(), context)),
      probes_(keys.probes, setup.probed, keys.maps, keys.time.step, keys.output.trace_every),
      pulses_(keys.stimuli, context.log),
      about_(setup.substrate.results(diffusion_.safeguards)),
      numbering_(setup.substrate.tissue(), diffusion_.rows().unknowns, context.ranks),
      tissue_(setup.substrate.whole()),
      nodes_(tissue_ ? tissue_->mesh().points.size() : 0) {
    const Log::Stage stage(context.log, "setting the cells up");
    MonodomainProblem problem = setup.problem(keys, diffusion_.rows(), context);
    problem.sampled = probes_.sampled();
    solver_ = make_monodomain(diffusion_, std::move(problem), context);
}

void TissueSimulation::begin_output(ResultsFolder* folder) {
    on_root(context_.ranks, [&] {
        auto store = [tissue = std::move(tissue_), surface = surface_](const std::filesystem::path& file) mutable {
            write_vtkhdf(file, tissue->mesh(), {}, Device::cpu((tissue->device().threads() + 1) / 2));
            surface->emplace(*std::exchange(tissue, {}));
        };
        folder->publish_later(stored_mesh_name, std::move(store));
        folder->spare_the_disk(stored_mesh_name);
        mesh_.file = folder->path() / stored_mesh_name;
    });
}

void TissueSimulation::advance(double until) {
    const std::optional<Ecg>& ecg = observers_.ecg;
    if (ecg) {
        ecg->record(*solver_, recording_);
        until = std::min(until, ecg->next_time(steps()));
    }
    const std::int64_t first = steps();
    probes_.add(solver_->advance(until), first);
    if (ecg) ecg->record(*solver_, recording_);
}

Simulation::Row TissueSimulation::observe() {
    const Moments voltage = observers_.moments.of(*solver_);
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
            add("mV", voltages_of<float>(*solver_));
        } else if (name == "calcium") {
            add("mM", solver_->calcium());
        } else if (name == "activations") {
            add("", solver_->maps().activations());
        } else {
            if (!latest) latest = solver_->maps().times(0);
            add("ms", name == "activation" ? latest->activation
                      : name == "duration" ? latest->duration
                                           : latest->repolarization);
        }
    }
    return result;
}

void TissueSimulation::state(Archive& archive) {
    signature_.list(archive, start_from_);
    solver_->state(archive);
    probes_.state(archive);
    pulses_.state(archive, time());
    if (!keys_.ecg || archive.purpose() == Archive::Purpose::start_from) return;
    Json recording = recording_;
    archive.note("ecg", recording);
    recording.get_to(recording_);
}

void TissueSimulation::conclude(Outcome& outcome, const History& history) {
    const Communicator& ranks = context_.ranks;
    const std::vector<std::int32_t> activations = solver_->maps().activations();
    const std::vector<double> shares = observers_.moments.shares();
    std::vector maps{numbering_.field("share", "", shares), numbering_.field("activations", "", activations)};
    std::vector<Findings::Beat> beats;
    for (int which = 0; which <= keys_.maps.beats.value(); ++which) {
        const BeatTimes times = solver_->maps().times(which);
        const auto add = [&](const char* name, const std::vector<double>& values) {
            maps.push_back(numbering_.field(which == 0 ? name : fmt::format("{}_{}", name, which), "ms", values));
            const auto of_row = [&](std::size_t row) { return MapStatistics(values[row], shares[row]); };
            return Findings::Map{all_sum(ranks, parallel_sum(context_.device, values.size(), of_row)), maps.size() - 1};
        };
        beats.push_back({add("activation", times.activation), add("repolarization", times.repolarization),
                         add("duration", times.duration)});
    }
    const int most = std::ranges::max(all_gather(ranks, std::ranges::max(activations)));
    const std::size_t places = all_sum(ranks, maps[0].box.size());
    on_root_reading(ranks, maps, [&](const std::vector<BoxReader>& readers) {
        const Findings findings{.time = time(),
                                .about = about_,
                                .probes = probes_,
                                .leads = observers_.ecg ? observers_.ecg->leads(recording_) : Series(),
                                .onset = pulses_.last_onset(time()),
                                .mesh = mesh_,
                                .nodes = nodes_,
                                .places = places,
                                .surface = *surface_,
                                .maps = maps,
                                .readers = readers,
                                .beats = beats,
                                .most_activations = most,
                                .device = context_.device};
        conclude_tissue(keys_, findings, history, outcome);
        if (history.has_folder) history.folder->remove(stored_mesh_name);
    });
}

}  // namespace vivace::cardiac
