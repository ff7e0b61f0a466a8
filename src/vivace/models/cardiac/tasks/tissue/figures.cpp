#include "vivace/models/cardiac/tasks/tissue/figures.hpp"

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"

namespace vivace::cardiac {
namespace {

std::vector<Layer> map_layers(const Findings& findings) {
    const std::span<const Findings::Beat> beats = findings.beats;
    std::vector<Layer> layers;
    const auto add = [&](const std::string& label, const Findings::Map& map) {
        if (!layers.empty() && map.statistics.extent().empty()) return;
        layers.push_back({label + " (ms)", {{"", findings.surface.value().sample(findings.known_times(map))}}});
    };
    add("Activation time", beats[0].activation);
    add("Repolarization time", beats[0].repolarization);
    add("Action potential duration", beats[0].duration);
    for (std::size_t beat = 1; beats.size() > 2 && beat < std::min<std::size_t>(beats.size(), 9); ++beat) {
        add(fmt::format("Activation time of beat {}", beat), beats[beat].activation);
    }
    return layers;
}

Table beat_table(const TissueKeys& keys, const Probes& probes) {
    Table table{{"Probe", "Beat", "Activation (ms)", "Repolarization (ms)", "Duration (ms)"}, {}};
    for (std::size_t probe = 0; probe < keys.probes.size(); ++probe) {
        const Probes::Beats beats = probes.beats(probe);
        for (std::size_t beat = 0; beat < std::max<std::size_t>(beats.activation.size(), 1); ++beat) {
            const auto shown = [&](const std::vector<double>& times) {
                return beat < times.size() ? fmt::format("{:.2f}", times[beat]) : "not reached";
            };
            table.rows.push_back({keys.probes[probe].name, std::to_string(beat + 1), shown(beats.activation),
                                  shown(beats.repolarization), shown(beats.duration)});
        }
    }
    return table;
}

}  // namespace

std::vector<Figure> tissue_figures(const TissueKeys& keys, const Findings& findings, const History& history) {
    const Surface& surface = findings.surface.value();
    std::vector<Figure> figures{{"Activation map",
                                 fmt::format("When each place last rose through {} mV, or {} mV in a weaker beat; gray "
                                             "if it never did. Drag to turn, scroll to zoom.",
                                             keys.maps.activation, keys.maps.weak()),
                                 surface.scene(map_layers(findings))}};
    if (history.frames.has("voltage")) {
        const auto paint = [&](double time, const BoxReader& read) {
            std::vector<float> values = surface.sample(read);
            for (float& value : values) value = std::round(value);
            return Layer::Frame{fmt::format("{:.6g} ms", time), std::move(values)};
        };
        Layer wave = history.frames.layer(*history.folder, "voltage", "Voltage (mV)", 26, paint);
        figures.push_back({"The wave",
                           "The voltage on the surface. fields.vtkhdf has every frame, and the inside, for ParaView.",
                           surface.scene({std::move(wave)})});
    }
    if (!keys.probes.empty()) {
        figures.push_back({"Probes", "The voltage at each probe; probes.csv has the numbers.",
                           voltage_traces(findings.probes.traces())});
        figures.push_back({"Beats",
                           fmt::format("From the rise through {} mV to the fall through {} mV.", keys.maps.activation,
                                       keys.maps.repolarization),
                           beat_table(keys, findings.probes)});
    }
    std::vector<double> percent = history.series.column("excited_share");
    for (double& share : percent) share *= 100;
    figures.push_back({"Excited tissue", "The share that has been activated and has not yet repolarized.",
                       Plot{{"Time (ms)"}, {"Excited (%)"}, {{"", history.series.column("time"), percent}}}});
    return figures;
}

}  // namespace vivace::cardiac
