#include <regex>

#include "vivace/core/error.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/fitting/swarm.hpp"
#include "vivace/study/calibrate/report.hpp"
#include "vivace/study/study.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

struct SearchKeys {
    SwarmSize swarm{.iterations = 10};
    LevenbergMarquardtOptions polish{.iterations = 20, .tolerance = 1e-4, .step = 0.005};

    void declare(Keys& keys) {
        keys.add("particles", swarm.particles, "Of the swarm; 0 chooses.").at_least(0).at_most(10000);
        keys.add("iterations", swarm.iterations, "Of the swarm.").at_least(0);
        keys.add("polish", polish.iterations, "The most iterations of the polish.").at_least(0);
        keys.add("step", polish.step, "Of its differences, as a share of each range.").above(0).at_most(0.5);
    }
};

struct CalibrationKeys {
    fs::path case_file;
    std::int64_t seed = 1;
    std::vector<DataKeys> data;
    std::vector<ScanKeys> scans;
    SearchKeys search;
    std::optional<bool> read_elsewhere;  // declared so that a misspelled table gets its suggestion

    void declare(Keys& keys) {
        keys.add("case", case_file, "A study names the case file to run.").required();
        keys.add("seed", seed, "Of the swarm.").at_least(0);
        keys.add("fit", read_elsewhere, "");
        keys.add("data", data, "Tables of measurements.").shorthand("file").or_single();
        keys.add("scan", scans, "Later segmentations of a tumor.").or_single();
        keys.add("search", search, "How long to search.");
    }
    void check(Problems& problems) const {
        if (std::ranges::all_of(data, &DataKeys::held_out) && std::ranges::all_of(scans, &ScanKeys::held_out))
            problems.add("data", "is missing. Add a [[data]] or a [[scan]] that is not held out.");
    }
};

/// Leaves the optimizers when the study is asked to stop.
struct Interruption {};

void require_finished(const RunStatus& status, std::string_view which) {
    if (status.stopped()) throw Interruption{};
    if (status.finished()) return;
    throw Error(status.failure(), fmt::format("{} failed: {}", which, status.message));
}

void erase_folders(const std::vector<RunRequest>& requests) {
    for (const RunRequest& request : requests) {
        if (!request.folder.empty()) ResultsFolder::erase(request.folder);
    }
}

/// For work on values that the search may pass over.
template <class Work> bool unless_refused(const Work& work) try {
    work();
    return true;
} catch (const InputError&) {
    return false;
}

/// The optimizers are deterministic, so a calibration resumes by running them again on the trials that it has kept.
class Calibration {
public:
    Calibration(const StudyOptions& options, const Context& context, WorkerPool& pool)
        : options_(options), context_(context), pool_(pool) {}

    RunResult run() {
        RunResult result;
        try {
            read();
            open();
            search(result.outcome);
            result.finished = true;
        } catch (const Interruption&) {
            result.outcome.answer = fmt::format("Stopped after {} runs.", trials_.size());
        }
        context_.log.clear_bar();
        result.outcome.results["runs"] = trials_.size();
        if (folder_) folder_->conclude("calibrate", checksum_of_bytes(json_text(trials_)), context_, result);
        return result;
    }

private:
    void read() {
        text_ = read_file(options_.file);
        const Document study(text_, options_.file);
        inputs_ = read_keys(study.part([](const std::string& key) { return key != "fit"; }), slot_of(keys_));
        parameters_ = read_free_parameters(study, "fit");
        for (const FreeParameter& parameter : parameters_) refuse_setting_of(parameter.key, options_);
        CaseSnapshot& snapshot =
            snapshot_.emplace(CaseSnapshot::Source{.file = keys_.case_file, .name = "", .study = options_.file});
        for (FreeParameter& parameter : parameters_) parameter.whole = takes_whole_numbers(snapshot, parameter);
        const CubePoint middle(parameters_.size(), 0.5);
        LoadedCase loaded = snapshot.load(settings_at(middle, {}));
        gains_from_gpu_ = loaded.parameters().gains_from_gpu();
        has_frames_ = value_at(loaded.resolved(), "output.fields").is_array();
        identity_ = {study.root(), identity_of(loaded), options_.settings};
        for (const DataKeys& data : keys_.data) identity_.push_back(checksum(data.file));
        for (const ScanKeys& scan : keys_.scans) identity_.push_back(checksum(scan.image));
        if (!keys_.scans.empty() && loaded.model() != "tumor")
            throw InputError("{}: only a tumor can be fitted to a [[scan]].", study.where("scan"));

        const CaseProbe probe{
            .resolved =
                [&](const std::vector<std::string>& own) { return snapshot.load(settings_at(middle, own)).resolved(); },
            .quantities = [&](const std::vector<std::string>& own,
                              bool in_time) { return quantities(settings_at(middle, own), in_time); }};
        snapshot.add_variant(loaded);
        for (const DataKeys& data : keys_.data)
            std::ranges::move(read_experiments(data, probe, context_.log), back_inserter(experiments_));
        for (const ScanKeys& scan : keys_.scans) experiments_.push_back(read_experiment(scan, context_.log));
        add_variants();
        find_sizes();
    }

    /// Each experiment in the middle of the ranges, and the ends of each range.
    void add_variants() {
        const CubePoint middle(parameters_.size(), 0.5);
        for (const Experiment& experiment : experiments_) {
            LoadedCase loaded = snapshot_->load(settings_at(middle, experiment.settings));
            revisions_.push_back(loaded.revision());
            const bool may_read_more = snapshot_->add_variant(loaded);
            unless_refused([&] {
                if (may_read_more || (&experiment == experiments_.data() && !loaded.inputs().empty()))
                    snapshot_->check(loaded);
            });
        }
        for (std::size_t end = 0; end < 2 * parameters_.size(); ++end) {
            CubePoint point = middle;
            point[end / 2] = static_cast<double>(end % 2);
            unless_refused([&] {
                LoadedCase loaded = snapshot_->load(settings_at(point, {}));
                snapshot_->add_variant(loaded);
            });
        }
    }

    /// Only a run can tell what it reports. For a series, this one ends after its first step.
    Quantities quantities(Settings settings, bool in_time) const {
        if (has_frames_) settings.push_back(no_frames());
        const RunRequest request{.source = std::make_shared<std::string>(snapshot_->text()),
                                 .settings = std::move(settings),
                                 .gains_from_gpu = gains_from_gpu_,
                                 .max_seconds = in_time ? std::optional(0.0) : std::nullopt};
        const RunStatus status = pool_.run_all({request}, context_.stop)[0];
        if (!in_time || status.summary.is_null()) require_finished(status, "a trial in the middle of the ranges");
        if (in_time && status.series.columns.empty())
            throw InputError("the measurements have times, but this task writes no series.csv.");
        static const std::regex index(R"(\[\d+\])");
        const Json& units = status.summary["units"][in_time ? "series" : "results"];
        Quantities found;
        for (const std::string& name :
             in_time ? status.series.columns : keys_of(numbers_of(status.summary["results"]))) {
            const Json stated = units.value(std::regex_replace(name, index, ""), Json());
            const std::string unit = stated.is_string() ? stated.get<std::string>() : "";
            found.emplace_back(name, unit.empty() ? std::nullopt : std::optional(unit));
        }
        return found;
    }

    Setting no_frames() const { return {"output.fields", Json::array(), options_.file}; }

    /// Where no standard deviation is given, a quantity counts by its errors relative to its own size.
    void find_sizes() {
        std::map<std::string, std::vector<double>> measured;
        for (const Experiment& experiment : experiments_) {
            for (const Observation& seen : experiment.observations) {
                if (!experiment.held_out && seen.sd == 0) measured[seen.quantity].push_back(seen.value);
            }
        }
        for (const auto& [quantity, values] : measured) {
            const double size = std::sqrt(sum_of_squares(values) / static_cast<double>(values.size()));
            sizes_[quantity] = size > 0 ? size : 1;
        }
    }

    void open() {
        folder_.emplace(options_, StudyFolder::Contents{.study = text_,
                                                        .files = {"trials.json", "best.toml", "comparison.csv"},
                                                        .inputs = inputs_,
                                                        .cases = {&*snapshot_, 1},
                                                        .identity = identity_});
        if (const fs::path kept = options_.run.out / "trials.json"; exists(kept))
            trials_ = Json::parse(read_file(kept), nullptr, false);
        if (!trials_.is_object())
            throw InputError("{} is damaged. Use --force to start again.", (options_.run.out / "trials.json").string());
        discard_outdated();
        source_ = std::make_shared<std::string>(snapshot_->text());
    }

    /// What another revision of the solver gave, and all that was concluded from it.
    void discard_outdated() {
        std::set<std::string> labels;
        for (std::size_t e = 0; e < experiments_.size(); ++e) {
            labels.insert(label_of(e));
            erase_if_outdated(options_.run.out / run_folder(e), revisions_[e]);
        }
        Json current = Json::object();
        for (const auto& [name, trial] : trials_.items()) {
            if (labels.contains(name.substr(0, name.find(' ')))) current[name] = trial;
        }
        if (current.size() == trials_.size()) return;
        warn_of_outdated(trials_.size() - current.size(), "trials", context_.log);
        for (const char* name : {"best.toml", "comparison.csv"}) folder_->files().remove(name);
        trials_ = std::move(current);
    }

    Settings settings_at(const CubePoint& point, const std::vector<std::string>& own) const {
        Settings settings = parse_settings(options_.settings);
        for (std::size_t d = 0; d < parameters_.size(); ++d)
            settings.push_back({parameters_[d].key, parameters_[d].value_at(point[d]), options_.file});
        std::ranges::move(parse_settings(own, options_.file), back_inserter(settings));
        return settings;
    }

    /// With no folder's name, for a run in memory.
    RunRequest request_for(const std::string& folder, const CubePoint& point, const Experiment& experiment) const {
        return {.source = source_,
                .settings = settings_at(point, experiment.settings),
                .folder = folder.empty() ? fs::path() : absolute(options_.run.out / folder),
                .gains_from_gpu = gains_from_gpu_};
    }

    bool was_tried(const std::string& name) const { return trials_.contains(name) || shortages_.contains(name); }

    /// "2", or "2@1" under the solver's revision 1.
    std::string label_of(std::size_t experiment) const {
        const int revision = revisions_[experiment];
        return revision == 0 ? std::to_string(experiment) : fmt::format("{}@{}", experiment, revision);
    }

    std::string trial_name(const CubePoint& point, std::size_t experiment) const {
        std::string name = label_of(experiment);
        for (std::size_t d = 0; d < parameters_.size(); ++d)
            name += fmt::format(" {}", parameters_[d].number_at(point[d]));
        return name;
    }

    /// Runs every fitted experiment at these points, unless it has been run.
    void try_out(const std::vector<CubePoint>& points) {
        std::vector<RunRequest> requests;
        std::vector<std::pair<std::string, const Experiment*>> wanted;
        for (const CubePoint& point : points) {
            for (std::size_t e = 0; e < experiments_.size(); ++e) {
                const Experiment& experiment = experiments_[e];
                const std::pair trial{trial_name(point, e), &experiment};
                if (experiment.held_out || was_tried(trial.first) || std::ranges::count(wanted, trial) > 0) continue;
                wanted.push_back(trial);
                // A scan is compared with the run's NIfTI files.
                requests.push_back(
                    request_for(experiment.mask ? run_folder(requests.size(), "trial") : "", point, experiment));
                if (has_frames_ && !experiment.mask) requests.back().settings.push_back(no_frames());
            }
        }
        if (requests.empty()) return;
        folder_->claim(requests);
        erase_folders(requests);
        const std::vector<RunStatus> statuses = pool_.run_all(requests, context_.stop);
        for (std::size_t i = 0; i < requests.size(); ++i) {
            const auto& [name, experiment] = wanted[i];
            has_new_trials_ = has_new_trials_ || !statuses[i].short_of_memory();
            if (statuses[i].finished())
                trials_[name] =
                    experiment->simulated_in({statuses[i].summary["results"], statuses[i].series, requests[i].folder});
            if (statuses[i].short_of_memory()) {
                shortages_[name] = statuses[i].message;
            } else if (statuses[i].failure() != Exit::other) {
                trials_[name] = statuses[i].message;  // the values' fault
            }
        }
        erase_folders(requests);
        folder_->files().write("trials.json", json_text(trials_, -1));
        for (std::size_t i = 0; i < requests.size(); ++i) {
            if (!was_tried(wanted[i].first)) require_finished(statuses[i], "a trial");
        }
    }

    std::vector<double> residuals_at(const CubePoint& point) {
        try_out({point});
        std::vector<double> residuals;
        for (std::size_t e = 0; e < experiments_.size(); ++e) {
            if (experiments_[e].held_out) continue;
            const Json simulated = trials_.value(trial_name(point, e), Json());
            std::size_t i = 0;
            for (const Observation& seen : experiments_[e].observations) {
                const double value =
                    simulated.is_array() && simulated.at(i).is_number() ? simulated[i].get<double>() : std::nan("");
                residuals.push_back((value - seen.value) / (seen.sd > 0 ? seen.sd : sizes_[seen.quantity]));
                ++i;
            }
        }
        return residuals;
    }

    void search(Outcome& outcome) {
        const SearchKeys& search = keys_.search;
        double round = 0;
        const auto show = [&](const char* stage) {
            const double rounds = search.swarm.iterations + 6;  // the polish takes about as long as five
            context_.log.progress(std::min(round / rounds, 0.99), fmt::format("{}, {} runs", stage, trials_.size()));
        };
        const auto misfits = [&](const std::vector<CubePoint>& points) {
            show("swarm");
            try_out(points);
            ++round;
            std::vector<double> sums(points.size());
            for (std::size_t i = 0; i < points.size(); ++i) sums[i] = sum_of_squares(residuals_at(points[i]));
            return sums;
        };
        const SwarmResult swarm =
            search_by_swarm(parameters_.size(), misfits, search.swarm, RandomStream(keys_.seed, 0));
        const auto failures =
            std::count_if(trials_.begin(), trials_.end(), [](const Json& trial) { return trial.is_string(); });
        const std::string reason = failures == 0 ? "a result is missing."
                                                 : std::find_if(trials_.begin(), trials_.end(), [](const Json& trial) {
                                                       return trial.is_string();
                                                   })->get<std::string>();
        if (!std::isfinite(swarm.best.value) && !shortages_.empty())
            throw InputError("no trial could be run: {}", shortages_.begin()->second);
        if (!std::isfinite(swarm.best.value))
            throw NumericalError("no trial could be compared with the data: {}", reason);
        if (failures > 0)
            context_.log.warn("{} of the swarm's runs failed and were passed over, the first thus: {}", failures,
                              reason);

        const Residuals residuals = [&](const CubePoint& point, const CubePoint& anchor) {
            show("polish");
            round += 0.08;
            if (point != anchor) try_out(difference_points(anchor, search.polish.step));  // side by side
            return residuals_at(point);
        };
        Calibrated found;
        found.best = levenberg_marquardt(residuals, swarm.best.point, search.polish).point;
        found.residuals = residuals_at(found.best);
        found.slopes = jacobian(residuals, found.best, search.polish.step);
        found.noise_is_known = sizes_.empty();
        found.trace = swarm.trace;
        found.runs = run_best(found.best);
        if (!shortages_.empty()) {
            context_.log.warn(
                "{} trials could not run here, and were passed over; --resume tries them again. The first: {}",
                shortages_.size(), shortages_.begin()->second);
        }
        folder_->files().write("best.toml",
                               to_toml(folder_->portable(snapshot_->load(settings_at(found.best, {})).resolved())));
        folder_->files().write("comparison.csv",
                               report_calibration(parameters_, experiments_, found, context_.log, outcome));
    }

    std::vector<fs::path> run_best(const CubePoint& best) {
        std::vector<RunRequest> requests;
        std::vector<fs::path> folders;
        for (const Experiment& experiment : experiments_) {
            requests.push_back(request_for(run_folder(requests.size()), best, experiment));
            folders.push_back(requests.back().folder);
        }
        folder_->claim(requests);
        // After trials that had been passed over, the runs that are there may be those of other values.
        if (has_new_trials_) std::ranges::for_each(folders, ResultsFolder::erase);
        std::erase_if(requests, [](const RunRequest& request) { return has_finished(request.folder); });
        for (const RunStatus& status : pool_.run_all(requests, context_.stop))
            require_finished(status, "a run of the best values");
        std::vector<std::pair<std::string, Json>> labeled;
        for (std::size_t e = 0; e < experiments_.size(); ++e)
            labeled.emplace_back("the best run for " + experiments_[e].name, read_summary(folders[e])["warnings"]);
        repeat_warnings(labeled, context_.log);
        return folders;
    }

    const StudyOptions& options_;
    const Context& context_;
    WorkerPool& pool_;
    std::string text_;
    CalibrationKeys keys_;
    std::optional<CaseSnapshot> snapshot_;
    std::shared_ptr<const std::string> source_;  // its text, once it is frozen
    std::vector<fs::path> inputs_;
    std::vector<FreeParameter> parameters_;
    std::vector<Experiment> experiments_;
    std::vector<int> revisions_;  // of each one's task
    std::map<std::string, double> sizes_;
    bool gains_from_gpu_ = true, has_frames_ = false;
    Json identity_;
    std::optional<StudyFolder> folder_;
    Json trials_ = Json::object();  // what each gave for its experiment's observations, or why it failed
    std::map<std::string, std::string> shortages_;  // of memory, by trial; these are not stored
    bool has_new_trials_ = false;
};

}  // namespace

RunResult calibrate(const StudyOptions& options, const Context& context, WorkerPool& pool) {
    return Calibration(options, context, pool).run();
}

}  // namespace vivace
