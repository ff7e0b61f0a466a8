#include "vivace/models/receptors/simulate/report.hpp"

#include <ostream>
#include <sstream>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/receptors/output/figures.hpp"
#include "vivace/models/receptors/output/settling.hpp"
#include "vivace/models/receptors/system/affinity.hpp"
#include "vivace/models/receptors/system/streams.hpp"

namespace vivace::receptors {
namespace {

constexpr std::array spatial_names{"k", "h", "g", "imaged_k", "imaged_h", "imaged_g"};

/// What is taken from each replica's last state.
struct FinalMeasures {
    std::vector<char> cluster_rows;
    std::vector<double> spatial;  ///< a curve for each of `spatial_names`

    void operator+=(const FinalMeasures& other) {
        cluster_rows.insert(cluster_rows.end(), other.cluster_rows.begin(), other.cluster_rows.end());
        spatial.insert(spatial.end(), other.spatial.begin(), other.spatial.end());
    }
};

FinalMeasures measure_replica(const EndedRun& run, int replica, std::vector<Pose> poses) {
    const SimulateParameters& parameters = run.parameters;
    const System& system = run.inputs.system;
    const Configuration configuration(system, std::move(poses));
    std::string rows;
    for (const Configuration::Cluster& cluster : configuration.clusters) {
        int chains = 0;
        std::string composition;
        for (int s = 0; s < system.kinds(); ++s) {
            chains += cluster.composition[s] * system.species[s].chains;
            composition += fmt::format(",{}", cluster.composition[s]);
        }
        const Vec2 center = system.membrane.inside(cluster.center);
        rows += fmt::format("{},{},{},{},{:.3f},{:.3f}{}\n", replica, cluster.members[0], cluster.members.size(),
                            chains, center.x, center.y, composition);
    }
    FinalMeasures measures{{rows.begin(), rows.end()}, {}};

    const SpatialKeys& spatial = parameters.spatial;
    std::vector<Vec2> points;
    std::vector<Vec2> centers;
    for (std::size_t i = 0; i < configuration.poses.size(); ++i) {
        const std::string& name = system.species[configuration.species[i]].name;
        if (spatial.is_counted(name)) points.push_back(configuration.poses[i]);
        if (spatial.is_center(name)) centers.push_back(configuration.poses[i]);
    }
    const auto add_curves = [&] {
        const Ripley found =
            ripley(system.membrane, points, spatial.around.empty() ? nullptr : &centers, spatial.radii);
        for (const auto* curve : {&found.k, &found.h, &found.g})
            measures.spatial.insert(measures.spatial.end(), curve->begin(), curve->end());
    };
    add_curves();
    RandomStream random(run.seed, stream::microscope, replica);
    for (auto* set : {&points, &centers})
        *set = as_imaged(system.membrane, *set, parameters.microscope.labeled, parameters.microscope.precision, random);
    add_curves();
    return measures;
}

/// Of all replicas, on the root.
FinalMeasures measure_replicas(const EndedRun& run) {
    FinalMeasures own;
    const int batch = run.context.device.threads();
    for (int first = run.simulation.first_replica(); first < run.simulation.end_replica(); first += batch) {
        std::vector<std::vector<Pose>> poses(std::min(batch, run.simulation.end_replica() - first));
        for (int i = 0; i < std::ssize(poses); ++i) poses[i] = run.simulation.poses(first + i);
        std::vector<FinalMeasures> each_replica(poses.size());
        parallel_for(run.context.device, poses.size(), [&](std::size_t i) {
            each_replica[i] = measure_replica(run, first + static_cast<int>(i), std::move(poses[i]));
        });
        for (const FinalMeasures& measures : each_replica) own += measures;
    }
    return {join_on_root(run.context.ranks, own.cluster_rows), join_on_root(run.context.ranks, own.spatial)};
}

void conclude_spatial(const SimulateParameters& parameters, const FinalMeasures& measures, Outcome& outcome) {
    const std::vector<double>& radii = parameters.spatial.radii;
    std::vector<Curve> curves;
    std::string csv = "radius,quantity,mean,sd,n,low,high\n";
    outcome.results["spatial"]["radii"] = radii;
    for (std::size_t c = 0; c < spatial_names.size(); ++c) {
        std::vector<ReplicaMean> estimates;
        for (std::size_t i = 0; i < radii.size(); ++i) {
            std::vector<double> values(parameters.replicas);
            for (std::size_t r = 0; r < values.size(); ++r)
                values[r] = measures.spatial[(r * spatial_names.size() + c) * radii.size() + i];
            estimates.push_back(replica_mean(values));
            csv += csv_row(radii[i], spatial_names[c], estimates.back());
        }
        curves.push_back(banded(c < 3 ? "true positions" : "in the microscope", radii, estimates));
        outcome.results["spatial"][spatial_names[c]] = curves.back().y;
    }
    outcome.tables["spatial.csv"] = csv;
    const std::string imaging = fmt::format(" The microscope finds {:g}% of the particles, with an error of {:g} nm.",
                                            100 * parameters.microscope.labeled, parameters.microscope.precision);
    for (Figure& figure : spatial_figures({curves[1], curves[4]}, {curves[2], curves[5]}, imaging))
        outcome.figures.push_back(std::move(figure));
}

void add_final_tables(const EndedRun& run, const FinalMeasures& measures, Outcome& outcome) {
    const auto add = [&](const char* name, const std::function<void(std::ostream&)>& print) {
        std::ostringstream csv;
        print(csv);
        outcome.tables[name] = std::move(csv).str();
    };
    const System& system = run.inputs.system;
    add("ensemble.csv", [&](std::ostream& csv) { run.outputs.write_ensemble(csv); });
    add("replicas.csv", [&](std::ostream& csv) { run.outputs.write_replicas(csv); });
    add("clusters.csv", [&](std::ostream& csv) {
        csv << "replica,cluster,size,chains,x_nm,y_nm";
        for (const Species& species : system.species) csv << ',' << csv_field("count." + species.name);
        csv << '\n' << std::string_view(measures.cluster_rows.data(), measures.cluster_rows.size());
    });
    add("particles.csv", [&](std::ostream& csv) {
        csv << "species,x_nm,y_nm,angle_deg\n";
        const std::vector<int> species = system.species_of_particles();
        const std::vector<Pose> poses = run.simulation.poses(0);
        for (std::size_t i = 0; i < poses.size(); ++i) {
            csv << fmt::format("{},{:.6f},{:.6f},{:.5f}\n", csv_field(system.species[species[i]].name), poses[i].x,
                               poses[i].y, poses[i].angle / degree);
        }
    });
}

Json setting_results(const EndedRun& run) {
    const SimulateParameters& parameters = run.parameters;
    const System& system = run.inputs.system;
    Json results{{"replicas", parameters.replicas}, {"time", run.record.times().back()}};
    for (const Species& species : system.species) results["counts"][species.name] = species.count;
    for (const Rule& rule : system.gated ? std::vector<Rule>() : system.rules) {
        const std::optional<double> contact = contact_of(system, rule);
        results["rules"][rule.name] = {
            {"depth", rule.depth},
            {"kd", contact ? 1e6 / association_constant(rule, *contact, system.stiffness) : NAN}};
    }
    if (parameters.start_keys) {
        const StartTable& table = *run.inputs.start_table;
        results["start"] = {
            {"rows", table.rows},     {"in_window", table.in_window}, {"after_merging", table.after_merging},
            {"pushed", table.pushed}, {"dropped", table.dropped},     {"placed", table.particles.size()}};
    }
    return results;
}

void conclude_stepping(const EndedRun& run, Outcome& outcome) {
    const StepCounters& tally = run.simulation.tally();
    const auto fine = static_cast<double>(tally.fine_steps);
    const double all =
        static_cast<double>(run.simulation.steps()) * run.inputs.system.particles() * run.parameters.replicas;
    outcome.results["stepping"] = {{"step", run.inputs.method.step}, {"fine_steps", tally.fine_steps},
                                   {"leaps", tally.leaps},           {"saving", all / (fine + tally.leaps)},
                                   {"misses", tally.misses},         {"clamps", tally.clamps}};
    if (tally.clamps > 1e-8 * fine) {
        run.context.log.warn("The drift was cut short {} times in {:.3g} fine steps of particles. Shorten time.step.",
                             tally.clamps, fine);
    }
    if (tally.misses > 2 + 1e-8 * fine)
        run.context.log.warn("{} pairs met while they were left out of the lists. Raise numerics.safety.",
                             tally.misses);
}

/// To two digits of the margin, or three of a value without one.
std::string with_margin(const ReplicaMean& estimate) {
    const bool is_whole = estimate.mean == std::round(estimate.mean);
    const double scale = estimate.margin > 0 ? estimate.margin : is_whole ? 0 : estimate.mean / 10;
    const int decimals = scale > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(scale))), 0, 4) : 0;
    return fmt::format("{:.{}f}", estimate.mean, decimals) +
           (estimate.count > 1 ? fmt::format(" ± {:.{}f}", estimate.margin, decimals) : "");
}

std::string period_between(double from, double to) {
    const double unit = to >= 2000 ? 1000 : 1;
    return (from == to ? "At" : fmt::format("From {:g} to", from / unit)) +
           fmt::format(" {:g} {}", to / unit, unit > 1 ? "ms" : "µs");
}

void conclude_counts(const EndedRun& run, Outcome& outcome) {
    const CountHistory& record = run.record;
    const std::vector<double>& times = record.times();
    const std::size_t first =
        std::ranges::count_if(times, [&](double time) { return !reached(time, *run.parameters.output.average_from); });
    for (const auto& [name, from] : {std::pair<std::string, std::size_t>{"final", times.size() - 1}, {"mean", first}}) {
        for (const CountHistory::Column& column : record.columns()) {
            const ReplicaMean estimate = record.estimate(column.place, from, times.size());
            const auto entry = [&](Json& table) -> Json& {
                return (column.group.empty() ? table : table[column.group])[column.name];
            };
            entry(outcome.results[name]) = estimate.mean;
            entry(outcome.results[name + "_margin"]) = estimate.margin;
        }
    }

    const std::size_t from = std::min(first, times.size() - 1);
    const auto shown = [&](int place) { return with_margin(record.estimate(place, from, times.size())); };
    const std::vector<Motif>& motifs = run.inputs.system.motifs;
    outcome.facts = {{"Bonds", shown(CountLayout::bonds)},
                     {"Clusters", shown(CountLayout::clusters)},
                     {"Largest cluster", shown(CountLayout::largest)}};
    for (int m = 0; m < std::ssize(motifs); ++m)
        outcome.facts.push_back({motifs[m].name, shown(record.layout().motif(m))});
    outcome.answer = fmt::format(
        "{}, {} particles have {} bonds in {} clusters{}. {}", period_between(times[from], times.back()),
        run.inputs.system.particles(), shown(CountLayout::bonds), shown(CountLayout::clusters),
        motifs.empty() ? "" : fmt::format(", with {} of the motif {}", shown(record.layout().motif(0)), motifs[0].name),
        run.parameters.replicas > 1
            ? fmt::format("These are means of {} replicas, with 95% confidence margins.", run.parameters.replicas)
            : "This is one replica; set replicas for error bars.");
    const std::optional<std::string> unsettled = why_unsettled(run.inputs.system, record, from);
    outcome.results["settled"] = !unsettled;
    if (unsettled && reached(times.back(), run.parameters.time.end)) {
        outcome.answer += " The run has not settled, so these are not the values at equilibrium.";
        run.context.log.warn("The run has not settled: {}. For the steady state, resume it with a later time.end.",
                             *unsettled);
    }
    for (Figure& figure : count_figures(record, from)) outcome.figures.push_back(std::move(figure));
}

}  // namespace

void conclude_run(const EndedRun& run, Outcome& outcome) {
    const std::size_t end = run.record.times().size();
    const auto largest_in = [&](int replica) { return run.record.value(CountLayout::largest, replica, end - 1, end); };
    int shown = 0;
    for (int replica = 0; replica < run.parameters.replicas; ++replica)
        shown = largest_in(replica) > largest_in(shown) ? replica : shown;
    const bool is_own = shown >= run.simulation.first_replica() && shown < run.simulation.end_replica();
    std::vector<Pose> poses =
        join_on_root(run.context.ranks, is_own ? run.simulation.poses(shown) : std::vector<Pose>());
    const FinalMeasures measures = measure_replicas(run);

    on_root(run.context.ranks, [&] {
        outcome.results = setting_results(run);
        conclude_counts(run, outcome);
        const System& system = run.inputs.system;
        const Configuration configuration(system, std::move(poses));
        outcome.figures.push_back(membrane_figure(system, configuration, shown));
        if (!configuration.clusters.empty()) outcome.figures.push_back(close_ups(system, configuration));
        conclude_spatial(run.parameters, measures, outcome);
        conclude_stepping(run, outcome);
        add_final_tables(run, measures, outcome);
    });
}

}  // namespace vivace::receptors
