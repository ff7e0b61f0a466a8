#include "vivace/models/cardiac/tasks/tissue/results.hpp"

#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/io/meshes/igb.hpp"
#include "vivace/models/cardiac/observe/ecg_intervals.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"
#include "vivace/models/cardiac/tasks/tissue/figures.hpp"

namespace vivace::cardiac {
namespace {

Json map_results(const Findings::Map& map, const char* low, const char* high) {
    const Extent& extent = map.statistics.extent();
    const auto known = [&](double value) { return extent.empty() ? Json() : Json(value); };
    return {{low, known(extent.low)},
            {high, known(extent.high)},
            {"mean", known(map.statistics.mean())},
            {"share", map.statistics.share()}};
}

Json beat_results(const Findings::Beat& beat) {
    return {{"activation", map_results(beat.activation, "first", "last")},
            {"repolarization", map_results(beat.repolarization, "first", "last")},
            {"duration", map_results(beat.duration, "min", "max")}};
}

Json results_of(const TissueKeys& keys, const Findings& findings) {
    Json results = findings.about;
    results.update(beat_results(findings.beats[0]));
    results["most_activations"] = findings.most_activations;
    results["beats"] = Json::array();
    for (const Findings::Beat& beat : findings.beats.subspan(1)) results["beats"].push_back(beat_results(beat));
    results["probes"] = Json::object();
    for (std::size_t probe = 0; probe < keys.probes.size(); ++probe) {
        const Probes::Beats beats = findings.probes.beats(probe);
        results["probes"][keys.probes[probe].name] = {
            {"activation", beats.activation}, {"repolarization", beats.repolarization}, {"duration", beats.duration}};
    }
    return results;
}

void describe(const TissueKeys& keys, const Findings& findings, Outcome& outcome) {
    const Extent& activation = findings.beats[0].activation.statistics.extent();
    const Extent& duration = findings.beats[0].duration.statistics.extent();
    const double share = findings.beats[0].activation.statistics.share();
    const int beats = findings.most_activations;
    if (activation.empty()) {
        outcome.answer = fmt::format("No tissue was activated in {:.6g} ms.", findings.time);
    } else {
        const std::string reached = share == 1 ? "all" : fmt::format("{:.3g}%", std::min(100 * share, 99.9));
        const std::string span = fmt::format("{:.1f} to {:.1f} ms", activation.low, activation.high);
        outcome.answer =
            beats == 1 ? fmt::format("The wave activated {} of the conducting tissue, from {}.", reached, span)
                       : fmt::format("Waves activated {} of the conducting tissue, up to {} times; the latest from {}.",
                                     reached, beats, span);
        outcome.facts.push_back({"Activation", span});
    }
    if (!duration.empty())
        outcome.facts.push_back({"Action potential", fmt::format("{:.0f} to {:.0f} ms", duration.low, duration.high)});
    outcome.facts.push_back(
        {keys.numerics.scheme == Scheme::fv ? "Finite volumes" : "Nodes", findings.about["unknowns"].dump()});
    outcome.facts.push_back({"Mean edge", fmt::format("{:.3g} mm", findings.about["mean_edge"].get<double>())});
}

void write_maps(const Findings& findings, ResultsFolder& folder) {
    folder.publish("maps.vtkhdf", [&](const std::filesystem::path& file) {
        write_vtkhdf(
            file, findings.mesh, {0.0}, {findings.maps.begin() + 1, findings.maps.end()},
            [&](std::size_t, std::size_t map) { return findings.readers[map + 1]; }, findings.device);
    });
}

void keep_maps(const Findings& findings, Outcome& outcome) {
    const Box whole = run_of(0, findings.places);
    for (std::size_t map = 1; map < findings.maps.size(); ++map)
        outcome.maps.push_back({FieldInfo(findings.maps[map]), findings.readers[map](whole), whole});
}

/// For finite volumes, the mean by volume of the numbers around each node.
std::vector<float> at_nodes(const Findings& findings, const BoxReader& field) {
    std::vector values(findings.nodes, std::numeric_limits<float>::quiet_NaN());
    if (!field) return values;
    if (findings.maps[0].on == Field::On::points) return field(run_of(0, findings.nodes));
    std::vector<KnownMean> means(findings.nodes);
    findings.mesh.for_elements([&](const Box& run, std::span<const std::int32_t> nodes) {
        const std::vector<float> own = field(run);
        const std::vector<float> shares = findings.readers[0](run);
        for (std::size_t k = 0; k < nodes.size(); ++k) means[nodes[k]].add(own[k / 4], shares[k / 4]);
    });
    std::ranges::transform(means, values.begin(), &KnownMean::value);
    return values;
}

void write_opencarp_files(const Findings& findings, const History& history) {
    std::string lines;
    for (const float time : at_nodes(findings, findings.known_times(findings.beats[0].activation)))
        lines += fmt::format("{}\n", std::isnan(time) ? -1 : time);
    history.folder->write("activation.dat", lines);
    if (!history.frames.has("voltage")) return;

    // The format knows only even spacing, so it ends before a frame that breaks the rhythm.
    std::vector<double> times = history.frames.times();
    for (std::size_t frame = 2; frame < times.size(); ++frame) {
        if (std::abs(times[frame] - times[frame - 1] - times[1]) > 0.05 * times[1]) times.resize(frame);
    }
    history.folder->publish("voltage.igb", [&](const std::filesystem::path& file) {
        write_igb(file, findings.nodes, times, [&](std::size_t frame) {
            return at_nodes(findings, history.frames.reader(*history.folder, frame, "voltage"));
        });
    });
}

/// The intervals are those of the last beat.
void conclude_ecg(const Findings& findings, Outcome& outcome) {
    const Series& leads = findings.leads;
    const EcgIntervals intervals = measure_intervals(leads, findings.onset);
    outcome.results["ecg"] = {{"qrs", intervals.qrs}, {"qt", intervals.qt}};
    if (!std::isnan(intervals.qrs)) outcome.facts.push_back({"QRS", fmt::format("{:.0f} ms", intervals.qrs)});
    if (!std::isnan(intervals.qt)) outcome.facts.push_back({"QT", fmt::format("{:.0f} ms", intervals.qt)});
    for (Figure& figure : ecg_figures(leads, {})) outcome.figures.push_back(std::move(figure));
    outcome.tables["ecg.csv"] = leads;
}

}  // namespace

BoxReader Findings::known_times(const Map& map) const {
    return [&read = readers[map.index]](const Box& run) {
        std::vector<float> times = read(run);
        std::ranges::replace(times, -1, std::numeric_limits<float>::quiet_NaN());
        return times;
    };
}

void conclude_tissue(const TissueKeys& keys, const Findings& findings, const History& history, Outcome& outcome) {
    outcome.results = results_of(keys, findings);
    describe(keys, findings, outcome);
    if (history.has_folder) outcome.figures = tissue_figures(keys, findings, history);
    if (keys.ecg) conclude_ecg(findings, outcome);
    if (!keys.probes.empty()) outcome.tables["probes.csv"] = findings.probes.traces();
    if (!history.has_folder) return keep_maps(findings, outcome);
    write_maps(findings, *history.folder);
    if (keys.output.igb.value()) write_opencarp_files(findings, history);
}

}  // namespace vivace::cardiac
