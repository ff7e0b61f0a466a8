#include "vivace/models/cardiac/tissue_results.hpp"

#include <set>

#include "vivace/engine/outcome.hpp"
#include "vivace/engine/results_folder.hpp"
#include "vivace/io/igb.hpp"
#include "vivace/models/cardiac/tissue_figures.hpp"

namespace vivace::cardiac {
namespace {

/// Of the times in a map, weighted by volume.
struct Spread {
    Extent extent;
    double mean = 0;
    double share = 0;  ///< of the tissue that has a time

    Spread(const Tissue& tissue, const std::vector<double>& times) {
        double total = 0;
        for (std::size_t unknown = 0; unknown < times.size(); ++unknown) {
            const double mass = tissue.mass()[unknown];
            total += mass;
            if (times[unknown] < 0) continue;
            extent += times[unknown];
            mean += mass * times[unknown];
            share += mass;
        }
        mean /= share;
        share /= total;
    }

    Json named(const char* low, const char* high) const {
        const auto known = [&](double value) { return extent.empty() ? Json() : Json(value); };
        return {{low, known(extent.low)}, {high, known(extent.high)}, {"mean", known(mean)}, {"share", share}};
    }
};

Json beat_results(const Tissue& tissue, const BeatTimes& beat) {
    return {{"activation", Spread(tissue, beat.activation).named("first", "last")},
            {"repolarization", Spread(tissue, beat.repolarization).named("first", "last")},
            {"duration", Spread(tissue, beat.duration).named("min", "max")}};
}

Json results_of(const TissueCase& parameters, const Findings& findings) {
    const Tissue& tissue = parameters.tissue();
    Json results = parameters.substrate().results(findings.safeguards);
    results.update(beat_results(tissue, findings.beats[0]));
    results["most_activations"] = std::ranges::max(findings.activations);
    results["beats"] = Json::array();
    for (std::size_t beat = 1; beat < findings.beats.size(); ++beat)
        results["beats"].push_back(beat_results(tissue, findings.beats[beat]));
    results["probes"] = Json::object();
    for (std::size_t probe = 0; probe < parameters.probes.size(); ++probe) {
        const Probes::Beats beats = findings.probes.beats(probe);
        results["probes"][parameters.probes[probe].name] = {
            {"activation", beats.activation}, {"repolarization", beats.repolarization}, {"duration", beats.duration}};
    }
    return results;
}

void describe(const TissueCase& parameters, const Findings& findings, Outcome& outcome) {
    const Tissue& tissue = parameters.tissue();
    const Spread activation(tissue, findings.beats[0].activation);
    const Spread duration(tissue, findings.beats[0].duration);
    const int beats = std::ranges::max(findings.activations);
    if (activation.extent.empty()) {
        outcome.answer = fmt::format("No tissue was activated in {:.6g} ms.", findings.time);
    } else {
        const std::string reached =
            activation.share == 1 ? "all" : fmt::format("{:.3g}%", std::min(100 * activation.share, 99.9));
        const std::string span = fmt::format("{:.1f} to {:.1f} ms", activation.extent.low, activation.extent.high);
        outcome.answer =
            beats == 1 ? fmt::format("The wave activated {} of the conducting tissue, from {}.", reached, span)
                       : fmt::format("Waves activated {} of the conducting tissue, up to {} times; the latest from {}.",
                                     reached, beats, span);
        outcome.facts.push_back({"Activation", span});
    }
    if (!duration.extent.empty())
        outcome.facts.push_back(
            {"Action potential", fmt::format("{:.0f} to {:.0f} ms", duration.extent.low, duration.extent.high)});
    outcome.facts.push_back(
        {tissue.scheme() == Scheme::fv ? "Finite volumes" : "Nodes", std::to_string(tissue.unknowns())});
    outcome.facts.push_back({"Mean edge", fmt::format("{:.3g} mm", tissue.mean_edge())});
}

void write_maps(const Tissue& tissue, const Findings& findings, ResultsFolder& folder) {
    std::vector<Field> maps{on_mesh(tissue, "activations", "", findings.activations)};
    for (std::size_t beat = 0; beat < findings.beats.size(); ++beat) {
        const std::string suffix = beat == 0 ? "" : fmt::format("_{}", beat);
        maps.push_back(on_mesh(tissue, "activation" + suffix, "ms", findings.beats[beat].activation));
        maps.push_back(on_mesh(tissue, "repolarization" + suffix, "ms", findings.beats[beat].repolarization));
        maps.push_back(on_mesh(tissue, "duration" + suffix, "ms", findings.beats[beat].duration));
    }
    folder.publish("maps.vtkhdf", [&](const std::filesystem::path& file) { write_vtkhdf(file, &tissue.mesh(), maps); });
}

void write_opencarp_files(const Tissue& tissue, const Findings& findings, const History& history) {
    const std::size_t nodes = tissue.mesh().points.size();
    const std::vector<float> activation = known_times(tissue, findings.beats[0].activation);
    std::string lines;
    for (std::size_t node = 0; node < nodes; ++node) {
        const float time = at_node(tissue, activation, node);
        lines += fmt::format("{}\n", std::isnan(time) ? -1 : time);
    }
    history.folder->write("activation.dat", lines);
    if (!history.frames.has("voltage")) return;

    // The format knows only even spacing, so it ends before a frame that breaks the rhythm.
    std::vector<double> times = history.frames.times();
    for (std::size_t frame = 2; frame < times.size(); ++frame) {
        if (std::abs(times[frame] - times[frame - 1] - times[1]) > 0.05 * times[1]) times.resize(frame);
    }
    history.folder->publish("voltage.igb", [&](const std::filesystem::path& file) {
        write_igb(file, nodes, times, [&](std::size_t frame) {
            const std::vector<float> voltage = history.frames.read(*history.folder, frame, "voltage");
            std::vector<float> values(nodes);
            for (std::size_t node = 0; node < nodes; ++node) values[node] = at_node(tissue, voltage, node);
            return values;
        });
    });
}

/// The intervals are those of the last beat. Stimuli that follow each other within 150 ms make one beat.
void conclude_ecg(const TissueCase& parameters, const Findings& findings, ResultsFolder& folder, Outcome& outcome) {
    std::set<double> last_pulses;
    for (const Stimulus& stimulus : parameters.stimuli) {
        const double begun =
            std::min(std::ceil((findings.time - stimulus.start) / stimulus.period), 1.0 * stimulus.beats);
        if (begun > 0) last_pulses.insert(stimulus.start + (begun - 1) * stimulus.period);
    }
    const double onset = last_pulses.empty() ? 0 : *last_pulses.lower_bound(*last_pulses.rbegin() - 150);
    const Series leads = parameters.substrate().ecg().value().leads(findings.recording);
    const EcgIntervals intervals = measure_intervals(leads, onset);
    outcome.results["ecg"] = {{"qrs", intervals.qrs}, {"qt", intervals.qt}};
    if (!std::isnan(intervals.qrs)) outcome.facts.push_back({"QRS", fmt::format("{:.0f} ms", intervals.qrs)});
    if (!std::isnan(intervals.qt)) outcome.facts.push_back({"QT", fmt::format("{:.0f} ms", intervals.qt)});
    for (Figure& figure : ecg_figures(leads, {})) outcome.figures.push_back(std::move(figure));
    folder.write("ecg.csv", to_csv(leads));
}

}  // namespace

std::vector<float> known_times(const Tissue& tissue, const std::vector<double>& times) {
    std::vector<float> field = on_mesh(tissue, "", "", times).values;
    std::ranges::replace(field, -1, std::numeric_limits<float>::quiet_NaN());
    return field;
}

void conclude_tissue(const TissueCase& parameters, const Findings& findings, const History& history, Outcome& outcome) {
    outcome.results = results_of(parameters, findings);
    describe(parameters, findings, outcome);
    outcome.figures = tissue_figures(parameters, findings, history);
    if (parameters.ecg) conclude_ecg(parameters, findings, *history.folder, outcome);
    write_maps(parameters.tissue(), findings, *history.folder);
    if (!parameters.probes.empty()) history.folder->write("probes.csv", to_csv(findings.probes.traces()));
    if (parameters.output.igb.value()) write_opencarp_files(parameters.tissue(), findings, history);
}

}  // namespace vivace::cardiac
