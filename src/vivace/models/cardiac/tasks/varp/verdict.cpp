#include "vivace/models/cardiac/tasks/varp/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/tasks/varp/circuits.hpp"

namespace vivace::cardiac {
namespace {

/// "S2 330 ms, S3 280 ms"
std::string beats_of(std::span<const double> intervals) {
    std::string text;
    for (std::size_t i = 0; i < intervals.size(); ++i)
        text += fmt::format("{}S{} {:g} ms", i > 0 ? ", " : "", i + 2, intervals[i]);
    return text;
}

/// Why finding no re-entry at a site would prove nothing; empty if it does.
std::string doubt_about(const ScanRecord& record, const std::string& site) {
    if (!record.finished) return "the study is not finished";
    if (record.trials.empty()) return fmt::format("S1 did not capture at {}", site);
    if (std::ranges::any_of(record.trials, &Trial::outlasted_watch))
        return fmt::format("tissue paced at {} was still active when the watch ended; lengthen protocol.watch", site);
    if (std::ranges::all_of(record.trials, [](const Trial& trial) { return trial.verdict == Verdict::no_capture; }))
        return fmt::format("no premature beat captured at {}; raise protocol.premature.longest", site);
    return "";
}

Json inducibility(bool induced, const std::string& doubt) { return induced || doubt.empty() ? Json(induced) : Json(); }

class RoundVerdict {
public:
    RoundVerdict(const VarpSetup& setup, std::span<const SiteFindings> scans)
        : setup_(setup), keys_(setup.keys), scans_(scans) {
        for (std::size_t site = 0; site < scans.size(); ++site) {
            if (record(site).inducing() != nullptr) induced_.push_back(site);
            if (doubt_.empty() || !record(site).finished) doubt_ = doubt_about(record(site), name(site));
        }
    }

    Json results() const {
        Json results{{"inducible", inducibility(!induced_.empty(), doubt_)}, {"induced_sites", Json::array()}};
        for (const std::size_t site : induced_) results["induced_sites"].push_back(name(site));
        for (std::size_t site = 0; site < scans_.size(); ++site) results["sites"][name(site)] = results_of(site);
        return results;
    }

    /// After the lesions.
    std::string what_is_left() const {
        if (!induced_.empty()) return fmt::format("re-entry is still induced at {} site(s)", induced_.size());
        return doubt_.empty() ? "none is induced" : "there is no verdict, since " + doubt_;
    }

    void state_verdict(Outcome& outcome) const {
        outcome.results.update(results());
        outcome.facts = {{"Sites with re-entry", fmt::format("{} of {}", induced_.size(), scans_.size())}};
        if (!induced_.empty()) {
            const Trial& trial = *record(induced_[0]).inducing();
            outcome.answer = fmt::format("Inducible: pacing started re-entry at {} of {} sites, such as {} with {}.",
                                         induced_.size(), scans_.size(), name(induced_[0]), beats_of(trial.intervals));
            outcome.facts.push_back({"Cycle length", fmt::format("{:.0f} ms", trial.cycle_length)});
            outcome.facts.push_back({"Exit (mm)", format_point(exit_of(trial))});
        } else if (doubt_.empty()) {
            outcome.answer =
                fmt::format("Not inducible: up to {} premature beat(s) started no re-entry at any of {} site(s).",
                            keys_.protocol.premature.beats, scans_.size());
        } else {
            outcome.answer = fmt::format("No verdict: no re-entry was found, but {}.", doubt_);
        }
        outcome.facts.push_back({"Mean edge", fmt::format("{:.3g} mm", setup_.tissue().mean_edge())});
    }

    Figure table() const {
        std::vector<double> intervals = keys_.protocol.premature.intervals();
        double shortest_tried = intervals[0];
        for (std::size_t site = 0; site < scans_.size(); ++site) {
            for (const Trial& trial : record(site).trials)
                shortest_tried = std::min(shortest_tried, trial.intervals.back());
        }
        std::erase_if(intervals, [&](double interval) { return interval < shortest_tried; });
        Table table{{"Site", "Beat"}, {}};
        for (const double interval : intervals) table.columns.push_back(fmt::format("{:g}", interval));
        for (std::size_t site = 0; site < scans_.size(); ++site) {
            std::size_t beats = 0;
            for (const Trial& trial : record(site).trials) {
                if (trial.intervals.size() > beats) {
                    beats = trial.intervals.size();
                    table.rows.push_back({beats == 1 ? name(site) : "", fmt::format("S{}", beats + 1)});
                    table.rows.back().resize(table.columns.size());
                }
                table.rows.back()[2 + std::ranges::find(intervals, trial.intervals.back()) - intervals.begin()] =
                    trial.outlasted_watch ? "?" : std::array{"–", "○", "⬤"}.at(static_cast<std::size_t>(trial.verdict));
            }
        }
        return {"Sites and intervals",
                "By the interval in ms: ⬤ re-entry, ○ captured, – no capture, ? still active without three "
                "activations. Each "
                "further beat follows the shortest one that captured without re-entry.",
                table};
    }

    Figure bulls_eye(const Anatomy& anatomy) const {
        const auto dots = [](const char* label) { return Curve{label, {}, {}, Curve::Style::points}; };
        Curve with = dots("Site with re-entry");
        Curve without = dots("Site without");
        Curve exits = dots("Exit");
        Curve scar = dots("Scar on the inner wall");
        const auto add = [](Curve& curve, const std::array<double, 2>& at) {
            curve.x.push_back(at[0]);
            curve.y.push_back(at[1]);
        };
        for (std::size_t site = 0; site < scans_.size(); ++site) {
            const Trial* trial = record(site).inducing();
            std::array<double, 2> at = on_bulls_eye(anatomy, setup_.sites[site].center);
            const std::string standard = keys_.sites[site].standard.value_or("");
            if (standard.starts_with("right")) at = {-1.15, standard == "right_apex" ? -0.3 : 0.6};
            if (trial != nullptr || record(site).finished) add(trial != nullptr ? with : without, at);
            if (trial != nullptr) add(exits, on_bulls_eye(anatomy, exit_of(*trial)));
        }
        std::set<std::array<double, 2>> thinned;
        for (const std::int32_t node : anatomy.endo) {
            if (!setup_.tissue().elements_at(node).empty()) continue;
            const auto [x, y] = on_bulls_eye(anatomy, setup_.tissue().mesh().points[node]);
            thinned.insert({std::round(40 * x) / 40, std::round(40 * y) / 40});
        }
        for (const auto& at : thinned) add(scar, at);
        return {"Bull's-eye",
                "The left ventricle from its apex. The right one's standard sites stand outside it, on the left.",
                Plot{{"Septal to lateral"},
                     {"Inferior to anterior"},
                     {bulls_eye_outline(), with, without, exits, scar},
                     {},
                     true}};
    }

    /// The lines of trials.csv, each with this ending.
    std::string trial_lines(const std::string& ending) const {
        std::string text;
        for (std::size_t site = 0; site < scans_.size(); ++site) {
            for (const Trial& trial : record(site).trials) {
                const std::vector<double>& intervals = trial.intervals;
                text += fmt::format(
                    "{},S{},{},{},{},{}{}\n", csv_field(name(site)), intervals.size() + 1, intervals.back(),
                    fmt::join(intervals.begin(), intervals.end() - 1, " "), Json(trial.verdict).get<std::string>(),
                    trial.exit < 0 ? ",,,"
                                   : fmt::format("{:.6g},{:.6g}", trial.cycle_length, fmt::join(exit_of(trial), ",")),
                    ending);
            }
        }
        return text;
    }

private:
    const ScanRecord& record(std::size_t site) const { return scans_[site].record; }
    const std::string& name(std::size_t site) const { return setup_.sites[site].name; }
    const Vec3& exit_of(const Trial& trial) const { return setup_.tissue().positions()[trial.exit]; }

    Json circuit_of(const Trial* trial) const {
        if (trial == nullptr || trial->exit < 0) return {{"cycle_length", nullptr}, {"exit", nullptr}};
        return {{"cycle_length", trial->cycle_length}, {"exit", std::array<double, 3>(exit_of(*trial))}};
    }

    Json results_of(std::size_t site) const {
        Json results{
            {"at", std::array<double, 3>(setup_.sites[site].center)},
            {"finished", record(site).finished},
            {"inducible", inducibility(record(site).inducing() != nullptr, doubt_about(record(site), name(site)))}};
        results.update(circuit_of(record(site).inducing()));
        for (const char* list : {"no_capture", "captured", "induced", "trials"}) results[list] = Json::array();
        for (const Trial& trial : record(site).trials) {
            Json& ascending = results[Json(trial.verdict).get<std::string>()];
            if (trial.intervals.size() == 1) ascending.insert(ascending.begin(), trial.intervals[0]);
            results["trials"].push_back({{"intervals", trial.intervals},
                                         {"verdict", trial.verdict},
                                         {"outlasted_watch", trial.outlasted_watch}});
            results["trials"].back().update(circuit_of(&trial));
        }
        return results;
    }

    const VarpSetup& setup_;
    const VarpKeys& keys_;
    std::span<const SiteFindings> scans_;
    std::vector<std::size_t> induced_;
    std::string doubt_;  // why finding no re-entry would prove nothing
};

void add_ablation(const VarpSetup& setup, std::span<const RoundFindings> rounds, bool finished, Outcome& outcome) {
    const Mesh& mesh = setup.tissue().mesh();
    Json& results = outcome.results["ablation"] = {{"lesions", Json::array()}, {"rounds", Json::array()}};
    constexpr std::array units{"", "mm", "mm²", "mm³"};
    const char* unit = units.at(mesh.corners - 1);
    Table table{{"Round", "Circuit induced at", with_unit("Isthmus", units.at(mesh.corners - 2)),
                 with_unit("Lesion", unit), "At (mm)"},
                {}};
    double total = 0;
    for (std::size_t round = 0; round < rounds.size(); ++round) {
        for (const Lesion& lesion : rounds[round].lesions) {
            const std::string& site = setup.sites[lesion.site].name;
            const double volume = measure_of(mesh, lesion.elements);
            total += volume;
            results["lesions"].push_back({{"round", round + 1},
                                          {"site", site},
                                          {"isthmus", lesion.isthmus},
                                          {"volume", volume},
                                          {"at", lesion.at}});
            table.rows.push_back({std::to_string(round + 1), site, fmt::format("{:.3g}", lesion.isthmus),
                                  fmt::format("{:.4g}", volume), format_point(Vec3{lesion.at})});
        }
        if (round == 0) continue;
        const RoundVerdict again(setup, rounds[round].sites);
        results["rounds"].push_back(again.results());
        for (Json& site : results["rounds"].back()["sites"]) site.erase("at");  // which a lesion may have moved
        outcome.figures.push_back(again.table());
        outcome.figures.back().title += fmt::format(", in round {}", round + 1);
    }
    const RoundVerdict last(setup, rounds.back().sites);
    results["inducible"] = finished ? last.results()["inducible"] : Json();
    results["volume"] = total;
    if (table.rows.empty()) {
        if (results["inducible"] == true) outcome.answer += " Nothing was ablated, since no circuit has a closed path.";
        return;
    }
    outcome.answer += fmt::format(" After {} lesion(s) of {:.0f} {} in all, {}.", table.rows.size(), total, unit,
                                  last.what_is_left());
    outcome.facts.push_back({"Ablated", fmt::format("{:.0f} {}", total, unit)});
    outcome.figures.push_back(
        {"Lesions",
         "Each lies around the narrowest cut of a circuit that the lesions before it had left. This "
         "is research, and no treatment plan.",
         table});
}

}  // namespace

void give_verdict(const VarpSetup& setup, std::span<const RoundFindings> rounds, bool finished,
                  const std::optional<Ecg>& ecg, Outcome& outcome, ResultsFolder* folder) {
    const RoundVerdict first(setup, rounds[0].sites);
    first.state_verdict(outcome);
    outcome.figures.push_back(first.table());
    if (const auto& anatomy = setup.substrate.anatomy()) outcome.figures.push_back(first.bulls_eye(*anatomy));
    show_circuits(setup, rounds, ecg, outcome);
    if (setup.keys.ablation) {
        add_ablation(setup, rounds, finished, outcome);
        show_lesions(setup, rounds, outcome);
    }
    write_circuits(setup, rounds, outcome, folder);

    std::string trials = "site,beat,interval,earlier_intervals,verdict,cycle_length,exit_x,exit_y,exit_z";
    trials += setup.keys.ablation ? ",round\n" : "\n";
    for (std::size_t round = 0; round < rounds.size(); ++round) {
        trials += RoundVerdict(setup, rounds[round].sites)
                      .trial_lines(setup.keys.ablation ? fmt::format(",{}", round + 1) : "");
    }
    outcome.tables["trials.csv"] = trials;
}

}  // namespace vivace::cardiac
