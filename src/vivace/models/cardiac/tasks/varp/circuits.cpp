#include "vivace/models/cardiac/tasks/varp/circuits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <complex>
#include <numbers>

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"

namespace vivace::cardiac {
namespace {

/// One way round, and the sites that induced it in one round.
struct Circuit {
    std::size_t round;
    const SiteFindings& first;
    std::vector<std::string> sites;

    double cycle() const { return first.record.inducing()->cycle_length; }
    double angle(std::size_t unknown) const { return 2 * std::numbers::pi * first.circuit[unknown] / cycle(); }

    /// Whether the other's cycle is within a tenth of this one, and its phases are mostly these but for a shift.
    bool is_like(const Circuit& other) const {
        std::complex<double> sum;
        double count = 0;
        for (std::size_t i = 0; i < first.circuit.size(); i += first.circuit.size() / 10'000 + 1) {
            const double apart = angle(i) - other.angle(i);
            if (std::isnan(apart)) continue;
            sum += std::polar(1.0, apart);
            ++count;
        }
        return round == other.round && std::abs(other.cycle() / cycle() - 1) < 0.1 && std::abs(sum) > 0.9 * count;
    }
};

std::vector<Circuit> distinct_circuits(const VarpSetup& setup, std::span<const RoundFindings> rounds) {
    std::vector<Circuit> circuits;
    for (std::size_t round = 0; round < rounds.size(); ++round) {
        for (std::size_t site = 0; site < setup.sites.size(); ++site) {
            const Circuit own{round, rounds[round].sites[site], {}};
            if (own.first.record.inducing() == nullptr) continue;
            const auto same = std::ranges::find_if(circuits, [&](const Circuit& known) { return known.is_like(own); });
            (same == circuits.end() ? circuits.emplace_back(own) : *same).sites.push_back(setup.sites[site].name);
        }
    }
    return circuits;
}

/// A movie of one cycle, and its map of activation.
std::vector<Layer> circuit_layers(const Circuit& circuit, const Discretization& tissue, const Surface& surface) {
    constexpr int frames = 12;
    // Phases are averaged as directions, since the cycle's end is also its start.
    const auto sampled = [&](double shift) {
        const std::vector<double> values = tabulate(tissue.device(), tissue.unknowns(),
                                                    [&](std::size_t i) { return std::cos(circuit.angle(i) - shift); });
        return surface.sample(reader_of(on_mesh(tissue, "", "", values).values));
    };
    const std::vector<float> cosines = sampled(0);
    const std::vector<float> sines = sampled(std::numbers::pi / 2);
    const auto in_ms = [&](double shift) {
        return tabulate(Device::cpu(), sines.size(), [&](std::size_t point) {
            const double turns = shift + std::atan2(sines[point], cosines[point]) / (2 * std::numbers::pi);
            return static_cast<float>(2 * std::round((turns - std::floor(turns)) * circuit.cycle() / 2));
        });
    };
    Layer movie{"Time until the next activation (ms)", {}};
    for (int frame = 0; frame < frames; ++frame) {
        const double turns = static_cast<double>(frame) / frames;
        movie.frames.push_back({fmt::format("{:.0f} ms", turns * circuit.cycle()), in_ms(-turns)});
    }
    return {std::move(movie), {"Activation after the exit (ms)", {{"", in_ms(0)}}}};
}

/// Returns the leads.
Series show_ecg(const Ecg& ecg, const Ecg::Recording& recording, const Trial& trial, const Protocol& protocol,
                const std::string& site, const std::string& suffix, Outcome& outcome) {
    Series leads = ecg.leads(recording);
    std::vector<Plot::Mark> marks{{(protocol.train.beats - 1) * protocol.train.period, "S1"}};
    for (const double interval : trial.intervals)
        marks.push_back({marks.back().x + interval, fmt::format("S{}", marks.size() + 1)});
    for (Figure& figure : ecg_figures(leads, marks)) {
        figure.title += suffix;
        figure.caption.insert(0, fmt::format("Paced at {}. ", site));
        outcome.figures.push_back(std::move(figure));
    }
    return leads;
}

/// For each element, the round after which it was ablated, or 0.
std::vector<float> lesion_rounds(const Mesh& mesh, std::span<const RoundFindings> rounds) {
    std::vector<float> after(mesh.elements());
    for (std::size_t round = 0; round < rounds.size(); ++round) {
        for (const Lesion& lesion : rounds[round].lesions) {
            for (const std::int32_t element : lesion.elements) after[element] = static_cast<float>(round + 1);
        }
    }
    return after;
}

/// For each unknown, the latest of those rounds; 0 unless all its elements are ablated.
std::vector<float> rounds_at_unknowns(const Discretization& tissue, std::span<const float> of_elements) {
    return tabulate(tissue.device(), tissue.unknowns(), [&](std::size_t unknown) {
        const auto round_of = [&](std::int32_t element) { return of_elements[element]; };
        const auto [first, last] = std::ranges::minmax(elements_of(tissue, unknown), {}, round_of);
        return round_of(first) > 0 ? round_of(last) : 0;
    });
}

/// The nodes from which a [[lesion]] makes about the same lesions again, as an openCARP .vtx file.
std::string node_set_of(const Discretization& tissue, std::span<const float> at_unknowns) {
    std::vector<bool> is_listed(tissue.mesh().points.size());
    for (std::size_t unknown = 0; unknown < at_unknowns.size(); ++unknown) {
        if (at_unknowns[unknown] == 0) continue;
        const std::int32_t& id = tissue.ids()[unknown];
        for (const std::int32_t node : tissue.scheme() == Scheme::fv ? tissue.mesh().element(id) : std::span(&id, 1))
            is_listed[node] = true;
    }
    const auto nodes = indices_where(tissue.device(), is_listed.size(), [&](std::size_t i) { return is_listed[i]; });
    return fmt::format("{}\nintra\n{}\n", nodes.size(), fmt::join(nodes, "\n"));
}

}  // namespace

void show_circuits(const VarpSetup& setup, std::span<const RoundFindings> rounds, const std::optional<Ecg>& ecg,
                   Outcome& outcome) {
    constexpr std::size_t most_shown = 8;
    const Protocol& protocol = setup.keys.protocol;
    const auto keep_first = [&](const std::string& site, Series leads) {
        if (outcome.tables.emplace("ecg.csv", std::move(leads)).second) outcome.results["ecg_site"] = site;
    };
    const std::vector<Circuit> circuits = distinct_circuits(setup, rounds);
    outcome.results["circuits"] = Json::array();
    if (circuits.empty()) {
        const ScanRecord& record = rounds[0].sites[0].record;
        const std::string& site = setup.sites[0].name;
        if (ecg && !record.first_ecg.empty())
            keep_first(site, show_ecg(*ecg, record.first_ecg, record.trials[0], protocol, site, "", outcome));
        return;
    }
    const Surface surface(setup.tissue());
    for (const Circuit& circuit : circuits) {
        outcome.results["circuits"].push_back(
            {{"round", circuit.round + 1}, {"sites", circuit.sites}, {"cycle_length", circuit.cycle()}});
        const std::size_t number = outcome.results["circuits"].size();
        if (number > most_shown) continue;
        outcome.figures.push_back(
            {fmt::format("Circuit {}", number),
             fmt::format(
                 "A cycle of {:.0f} ms, induced{} at {}. The front is where dark meets light, and it moves into "
                 "the dark. Scar is left out.",
                 circuit.cycle(), circuit.round > 0 ? fmt::format(" in round {}", circuit.round + 1) : "",
                 fmt::join(circuit.sites, ", ")),
             surface.scene(circuit_layers(circuit, setup.tissue(), surface))});
        const ScanRecord& record = circuit.first.record;
        if (!ecg || record.inducing_ecg.empty()) continue;
        keep_first(circuit.sites[0], show_ecg(*ecg, record.inducing_ecg, *record.inducing(), protocol, circuit.sites[0],
                                              fmt::format(" of circuit {}", number), outcome));
    }
}

void show_lesions(const VarpSetup& setup, std::span<const RoundFindings> rounds, Outcome& outcome) {
    if (rounds[0].lesions.empty()) return;
    const Discretization& tissue = setup.tissue();
    const Surface surface(tissue);
    const Field field = on_mesh(tissue, "", "", rounds_at_unknowns(tissue, lesion_rounds(tissue.mesh(), rounds)));
    outcome.figures.push_back(
        {"Where the lesions lie",
         "On the surface of the muscle, which includes the walls of a channel through scar. "
         "circuits.vtkhdf has the inside.",
         surface.scene({{"Ablated after round", {{"", surface.sample(reader_of(field.values))}}}})});
}

void write_circuits(const VarpSetup& setup, std::span<const RoundFindings> rounds, Outcome& outcome,
                    ResultsFolder* folder) {
    const Discretization& tissue = setup.tissue();
    std::vector<Field> fields;
    for (std::size_t round = 0; round < rounds.size(); ++round) {
        const std::string prefix = round > 0 ? fmt::format("round_{}_", round + 1) : "";
        for (std::size_t site = 0; site < setup.sites.size(); ++site) {
            const SiteFindings& found = rounds[round].sites[site];
            if (found.record.inducing() != nullptr)
                fields.push_back(on_mesh(tissue, fmt::format("{}site_{}", prefix, site), "ms", found.circuit));
        }
    }
    if (fields.empty()) return;
    const bool has_lesions = !rounds[0].lesions.empty();
    if (has_lesions) fields.push_back({{"lesion", "", Field::On::cells}, lesion_rounds(tissue.mesh(), rounds)});
    if (folder == nullptr) return outcome.maps.swap(fields);
    folder->publish("circuits.vtkhdf", [&](const std::filesystem::path& file) {
        write_vtkhdf(file, tissue.mesh(), fields, tissue.device());
    });
    if (has_lesions)
        folder->write("lesions.vtx", node_set_of(tissue, rounds_at_unknowns(tissue, fields.back().values)));
}

}  // namespace vivace::cardiac
