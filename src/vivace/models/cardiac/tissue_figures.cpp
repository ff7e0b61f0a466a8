#include "vivace/models/cardiac/tissue_figures.hpp"

#include <set>

#include "vivace/engine/results_folder.hpp"

namespace vivace::cardiac {
namespace {

/// The outside of the conducting tissue, thinned to what a browser can turn smoothly.
class Surface {
public:
    explicit Surface(const Tissue& tissue) : tissue_(tissue) {
        const Mesh& mesh = tissue.mesh();
        std::vector<std::int32_t> corners;
        for (std::size_t e = 0; e < mesh.elements(); ++e) {
            if (!tissue.conducts(e)) continue;
            if (mesh.corners < 4) std::ranges::copy(mesh.element(e), std::back_inserter(corners));
            for (int face = 0; mesh.corners == 4 && face < 4; ++face) {
                if (tissue.across(e)[face] < 0) add_face(mesh, e, face, corners);
            }
        }
        constexpr double most_corners = 150'000;
        const double excess = static_cast<double>(corners.size()) / most_corners;
        const double cell = excess <= 1 ? 0 : tissue.mean_edge() * (mesh.corners == 2 ? 4 * excess : std::sqrt(excess));

        // Nodes that share a cube of that size merge into the first of them.
        std::map<std::array<double, 3>, std::int32_t> merged;
        for (std::int32_t& corner : corners) {
            Vec3 cube = mesh.points[corner];
            for (double& x : cube) x = cell > 0 ? std::round(x / cell) : x;
            const auto [vertex, is_new] = merged.emplace(cube, static_cast<std::int32_t>(nodes_.size()));
            if (is_new) nodes_.push_back(corner);
            corner = vertex->second;
        }
        for (std::size_t first = 0; mesh.corners > 2 && first < corners.size(); first += 3) {
            const std::span triangle(&corners[first], 3);
            if (std::set(triangle.begin(), triangle.end()).size() == 3)
                std::ranges::copy(triangle, std::back_inserter(triangles_));
        }
    }

    std::vector<float> sample(const std::vector<float>& field) const {
        std::vector<float> values;
        values.reserve(nodes_.size());
        for (const std::int32_t node : nodes_) values.push_back(at_node(tissue_, field, node));
        return values;
    }

    Scene scene(std::vector<Layer> layers) const {
        Scene result{"mm", {}, triangles_, std::move(layers)};
        for (const std::int32_t node : nodes_) result.points.push_back(tissue_.mesh().points[node]);
        return result;
    }

private:
    /// Turned outward, for the lighting.
    static void add_face(const Mesh& mesh, std::size_t element, int face, std::vector<std::int32_t>& corners) {
        const auto node = [&](int k) { return mesh.element(element)[(face + k) % 4]; };
        const auto edge = [&](int k) { return mesh.points[node(k)] - mesh.points[node(1)]; };
        const bool inward = dot(cross(edge(2), edge(3)), edge(0)) > 0;
        corners.insert(corners.end(), {node(1), node(inward ? 3 : 2), node(inward ? 2 : 3)});
    }

    const Tissue& tissue_;
    std::vector<std::int32_t> nodes_, triangles_;
};

std::vector<Layer> map_layers(const Tissue& tissue, const Surface& surface, const std::vector<BeatTimes>& beats) {
    std::vector<Layer> layers;
    const auto add = [&](const std::string& label, const std::vector<double>& times) {
        if (!layers.empty() && std::ranges::max(times) < 0) return;
        layers.push_back({label + " (ms)", {{"", surface.sample(known_times(tissue, times))}}});
    };
    add("Activation time", beats[0].activation);
    add("Repolarization time", beats[0].repolarization);
    add("Action potential duration", beats[0].duration);
    for (std::size_t beat = 1; beats.size() > 2 && beat < std::min<std::size_t>(beats.size(), 9); ++beat) {
        add(fmt::format("Activation time of beat {}", beat), beats[beat].activation);
    }
    return layers;
}

Table beat_table(const TissueCase& parameters, const Probes& probes) {
    Table table{{"Probe", "Beat", "Activation (ms)", "Repolarization (ms)", "Duration (ms)"}, {}};
    for (std::size_t probe = 0; probe < parameters.probes.size(); ++probe) {
        const Probes::Beats beats = probes.beats(probe);
        for (std::size_t beat = 0; beat < std::max<std::size_t>(beats.activation.size(), 1); ++beat) {
            const auto shown = [&](const std::vector<double>& times) {
                return beat < times.size() ? fmt::format("{:.2f}", times[beat]) : "not reached";
            };
            table.rows.push_back({parameters.probes[probe].name, std::to_string(beat + 1), shown(beats.activation),
                                  shown(beats.repolarization), shown(beats.duration)});
        }
    }
    return table;
}

}  // namespace

Plot voltage_traces(const Series& traces) {
    Plot plot{{"Time (ms)"}, {"Voltage (mV)"}, {}};
    for (std::size_t column = 1; column < traces.columns.size(); ++column) {
        Curve& curve = plot.curves.emplace_back(Curve{traces.columns[column], {}, {}});
        for (std::size_t row = 0; row < traces.rows.size(); ++row) {
            // While the voltage stays near the last point drawn, more points would draw the same line.
            const bool last = row + 1 == traces.rows.size();
            if (row > 0 && !last && std::abs(traces.rows[row + 1][column] - curve.y.back()) < 0.2) continue;
            curve.x.push_back(traces.rows[row][0]);
            curve.y.push_back(traces.rows[row][column]);
        }
    }
    return plot;
}

std::vector<Figure> tissue_figures(const TissueCase& parameters, const Findings& findings, const History& history) {
    const Surface surface(parameters.tissue());
    std::vector<Figure> figures{
        {"Activation map",
         fmt::format("When each place last rose through {} mV; gray if it never did. Drag to turn, scroll to zoom.",
                     parameters.maps.activation),
         surface.scene(map_layers(parameters.tissue(), surface, findings.beats))}};
    if (history.frames.has("voltage")) {
        Layer wave{"Voltage (mV)", {}};
        for (const std::size_t frame : history.frames.spread(32)) {
            std::vector<float> values = surface.sample(history.frames.read(*history.folder, frame, "voltage"));
            for (float& value : values) value = std::round(value);
            wave.frames.push_back({fmt::format("{:.6g} ms", history.frames.times()[frame]), std::move(values)});
        }
        figures.push_back({"The wave",
                           "The voltage on the surface. fields.vtkhdf has every frame, and the inside, for ParaView.",
                           surface.scene({std::move(wave)})});
    }
    if (!parameters.probes.empty()) {
        figures.push_back({"Probes", "The voltage at each probe; probes.csv has the numbers.",
                           voltage_traces(findings.probes.traces())});
        figures.push_back({"Beats",
                           fmt::format("From the rise through {} mV to the fall through {} mV.",
                                       parameters.maps.activation, parameters.maps.repolarization),
                           beat_table(parameters, findings.probes)});
    }
    std::vector<double> percent = history.series.column("excited_share");
    for (double& share : percent) share *= 100;
    figures.push_back({"Excited tissue", "The share that has been activated and has not yet repolarized.",
                       Plot{{"Time (ms)"}, {"Excited (%)"}, {{"", history.series.column("time"), percent}}}});
    return figures;
}

}  // namespace vivace::cardiac
