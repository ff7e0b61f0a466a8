#include "vivace/models/cardiac/tasks/varp/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/observe/plots.hpp"

namespace vivace::cardiac {
namespace {

/// "S2 330 ms, S3 280 ms"
std::string beats_of(std::span<const double> intervals) {
    std::string text;
    for (std::size_t i = 0; i < intervals.size(); ++i)
        text += fmt::format("{}S{} {:g} ms", i > 0 ? ", " : "", i + 2, intervals[i]);
    return text;
}

class StudyFindings {
public:
    StudyFindings(const VarpSetup& setup, const std::vector<IntervalScan>& scans)
        : setup_(setup), keys_(setup.keys), scans_(scans) {
        for (std::size_t site = 0; site < scans.size(); ++site) {
            if (record(site).inducing() != nullptr) induced_.push_back(site);
            const std::vector<Trial>& trials = record(site).trials;
            const bool captured =
                std::ranges::any_of(trials, [](const Trial& trial) { return trial.verdict != Verdict::no_capture; });
            if (!record(site).finished) {
                doubt_ = "the study is not finished";
            } else if (doubt_.empty() && std::ranges::any_of(trials, &Trial::outlasted_watch)) {
                doubt_ = fmt::format(
                    "tissue paced at {} was still active when the watch ended; lengthen protocol.watch", name(site));
            } else if (doubt_.empty() && !captured) {
                doubt_ = fmt::format("no premature beat captured at {}; raise protocol.premature.longest", name(site));
            }
        }
    }

    void state_verdict(Outcome& outcome) const {
        outcome.results["inducible"] = !induced_.empty() ? Json(true) : doubt_.empty() ? Json(false) : Json();
        outcome.results["induced_sites"] = Json::array();
        for (const std::size_t site : induced_) outcome.results["induced_sites"].push_back(name(site));
        for (std::size_t site = 0; site < scans_.size(); ++site)
            outcome.results["sites"][name(site)] = results_of(site);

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

    void add_circuits(Outcome& outcome, ResultsFolder* folder) const {
        if (induced_.empty()) return;
        const Surface surface(setup_.tissue());
        std::vector<Field> fields;
        std::vector<Layer> layers;
        for (const std::size_t site : induced_) {
            fields.push_back(on_mesh(setup_.tissue(), fmt::format("site_{}", site), "ms", scans_[site].circuit));
            layers.push_back(
                {name(site) + ": time since the exit (ms)", {{"", surface.sample(reader_of(fields.back().values))}}});
        }
        outcome.figures.push_back(
            {"The circuit",
             "Activation in the last cycle of the watch. The wave runs from dark to light, and scar is left out.",
             surface.scene(std::move(layers))});
        if (folder == nullptr) return outcome.maps.swap(fields);
        folder->publish("circuits.vtkhdf", [&](const std::filesystem::path& file) {
            write_vtkhdf(file, setup_.tissue().mesh(), fields, setup_.tissue().device());
        });
    }

    void add_ecg(const Ecg& ecg, Outcome& outcome) const {
        const std::size_t site = induced_.empty() ? 0 : induced_[0];
        const Series leads = ecg.leads(induced_.empty() ? record(site).first_ecg : record(site).inducing_ecg);
        if (leads.rows.empty()) return;
        std::vector<Plot::Mark> marks{{(keys_.protocol.train.beats - 1) * keys_.protocol.train.period, "S1"}};
        for (const double interval : (induced_.empty() ? record(site).trials[0] : *record(site).inducing()).intervals)
            marks.push_back({marks.back().x + interval, fmt::format("S{}", marks.size() + 1)});
        for (Figure& figure : ecg_figures(leads, marks)) {
            figure.caption.insert(0, fmt::format("Paced at {}. ", name(site)));
            outcome.figures.push_back(std::move(figure));
        }
        outcome.results["ecg_site"] = name(site);
        outcome.tables["ecg.csv"] = leads;
    }

    std::string trials_csv() const {
        std::string text = "site,beat,interval,earlier_intervals,verdict,cycle_length,exit_x,exit_y,exit_z\n";
        for (std::size_t site = 0; site < scans_.size(); ++site) {
            for (const Trial& trial : record(site).trials) {
                const std::vector<double>& intervals = trial.intervals;
                text += fmt::format(
                    "{},S{},{},{},{},{}\n", csv_field(name(site)), intervals.size() + 1, intervals.back(),
                    fmt::join(intervals.begin(), intervals.end() - 1, " "), Json(trial.verdict).get<std::string>(),
                    trial.exit < 0 ? ",,,"
                                   : fmt::format("{:.6g},{:.6g}", trial.cycle_length, fmt::join(exit_of(trial), ",")));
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
        Json results{{"at", std::array<double, 3>(setup_.sites[site].center)},
                     {"finished", record(site).finished},
                     {"inducible", record(site).inducing() != nullptr}};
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
    const std::vector<IntervalScan>& scans_;
    std::vector<std::size_t> induced_;
    std::string doubt_;  // why finding no re-entry would prove nothing
};

}  // namespace

void give_verdict(const VarpSetup& setup, const std::vector<IntervalScan>& scans, const std::optional<Ecg>& ecg,
                  const Safeguards& safeguards, Outcome& outcome, ResultsFolder* folder) {
    const StudyFindings findings(setup, scans);
    outcome.results = setup.substrate.results(safeguards);
    findings.state_verdict(outcome);
    outcome.figures.push_back(findings.table());
    if (const auto& anatomy = setup.substrate.anatomy()) outcome.figures.push_back(findings.bulls_eye(*anatomy));
    findings.add_circuits(outcome, folder);
    if (ecg) findings.add_ecg(*ecg, outcome);
    outcome.tables["trials.csv"] = findings.trials_csv();
}

}  // namespace vivace::cardiac
