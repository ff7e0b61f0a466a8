#include "vivace/core/memory_error.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/study.hpp"
#include "vivace/study/sweep/report.hpp"

namespace vivace {
namespace {

enum class Keep { results, folders };

/// The summary of a run that need not be done again, or null. One that has kept too little is erased.
Json kept_summary(const RunRequest& request) {
    if (!exists(request.folder / "summary.json")) return nullptr;
    try {
        Json summary = read_summary(request.folder);
        if (request.is_brief || !summary.contains("brief")) return summary["status"] == "finished" ? summary : Json();
    } catch (const InputError&) {
        if (file_size(request.folder / "summary.json") > 0) throw;  // or else a failure of power has emptied it
    }
    ResultsFolder::erase(request.folder);
    return nullptr;
}

class Sweep {
public:
    Sweep(const StudyOptions& options, const Context& context)
        : options_(options), context_(context), text_(read_file(options.file)) {
        const Document study(text_, options.file);
        read_own_keys(study);
        for (const auto& [name, file] : cases_) {
            snapshots_.emplace_back(CaseSnapshot::Source{.file = file, .name = name, .study = options.file});
        }
        design_ = read_design(study, [&](const FreeParameter& parameter) { return is_whole(parameter); });
        for (const Design::Factor& factor : design_.factors) refuse_setting_of(factor.key, options);
        rows_.resize(design_.runs());
        for (std::size_t i = 0; i < cases_.size(); ++i) plan(cases_[i].first, snapshots_[i]);
    }

    RunResult run(WorkerPool& pool) {
        StudyFolder folder(
            options_,
            {.study = text_, .files = {"sweep.csv"}, .inputs = inputs_, .cases = snapshots_, .identity = identity_});
        std::vector<RunRequest> requests;
        std::vector<Part*> parts;
        std::size_t outdated = 0;
        std::map<const CaseSnapshot*, std::shared_ptr<const std::string>> sources;
        for (const CaseSnapshot& snapshot : snapshots_)
            sources[&snapshot] = std::make_shared<std::string>(snapshot.text());
        for (Part& part : parts_) {
            if (!part.status.stopped()) continue;
            if (erase_if_outdated(part.request.folder, part.revision)) ++outdated;
            if (Json summary = kept_summary(part.request); !summary.is_null()) {
                part.status = {.exit = static_cast<int>(Exit::finished), .summary = std::move(summary)};
                continue;
            }
            part.request.source = sources[part.snapshot];
            requests.push_back(part.request);
            parts.push_back(&part);
        }
        warn_of_outdated(outdated, "runs", context_.log);
        folder.claim(requests);
        std::size_t done = parts_.size() - requests.size();
        pool.run_all(std::move(requests), context_.stop, [&](std::size_t number, RunStatus status) {
            status.summary = {{"results", std::move(status.summary["results"])},
                              {"warnings", status.summary["warnings"]}};
            parts[number]->status = std::move(status);
            ++done;
            context_.log.progress(static_cast<double>(done) / static_cast<double>(parts_.size()),
                                  fmt::format("{} of {} runs", done, parts_.size()));
        });
        context_.log.clear_bar();

        RunResult result;
        result.finished = collect();
        const std::string table = sweep_table(design_, rows_);
        folder.files().write("sweep.csv", table);
        report_sweep(design_, rows_, responses_, context_.log, result.outcome);
        const RunStatus& first = rows_[0].status;
        const bool all_failed = result.finished && result.outcome.results["finished"] == 0;
        const std::string error = all_failed ? "every run failed, the first thus: " + first.message : "";
        folder.conclude("sweep", checksum_of_bytes(table), context_, result, error);
        if (all_failed) throw Error(first.failure(), error);
        return result;
    }

private:
    /// One case of one run.
    struct Part {
        std::size_t run;
        std::string name;
        RunRequest request;
        const CaseSnapshot* snapshot;
        RunStatus status;
        int revision = 0;
    };

    void read_own_keys(const Document& study) {
        std::filesystem::path only;
        const bool has_several = study.root().value("case", Json()).is_object();
        const auto declare = [&](Keys& keys) {
            const char* help = "A study names the case file to run, or a table of several by name.";
            (has_several ? keys.add("case", cases_, help) : keys.add("case", only, help)).required();
            keys.add("response", responses_, "The results that the report follows.").or_single();
            keys.add("keep", keep_, "Each run's results and series, or its whole folder.")
                .choices({"results", "folders"});
            for (const char* table : {"sweep", "sample"}) keys.add(table, read_elsewhere_, "");
        };
        const auto check = [&](Problems& problems) {
            const auto is_plain = [](unsigned char letter) {
                return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
            };
            if (has_several && cases_.empty()) problems.add("case", "is empty.");
            for (const auto& [name, file] : cases_) {
                if (name.empty() || !std::ranges::all_of(name, is_plain))
                    problems.add("case." + name,
                                 "must be named in letters, digits, - and _, since folders take its name.");
            }
        };
        inputs_ = read_keys(study.part([](const std::string& key) { return key != "sweep" && key != "sample"; }),
                            {Slot::Table{declare, check}});
        if (!has_several) cases_ = {{"", only}};
    }

    /// A key that starts with the name of a case is for that one alone.
    std::optional<std::string> key_for(const std::string& case_name, const std::string& key) const {
        for (const auto& [name, file] : cases_) {
            if (!key.starts_with(name + ".")) continue;
            return name == case_name ? std::optional(key.substr(name.size() + 1)) : std::nullopt;
        }
        return key;
    }

    std::vector<std::string> typed_settings(const std::string& case_name) const {
        std::vector<std::string> settings;
        for (const std::string& setting : options_.settings) {
            if (const std::optional<std::string> own = key_for(case_name, setting)) settings.push_back(*own);
        }
        return settings;
    }

    bool is_whole(const FreeParameter& parameter) const {
        for (std::size_t i = 0; i < cases_.size(); ++i) {
            const std::optional<std::string> key = key_for(cases_[i].first, parameter.key);
            if (key && takes_whole_numbers(snapshots_[i], {*key, parameter.range, parameter.unit})) return true;
        }
        return false;
    }

    /// Reads every variant of a case. One that is refused counts as failed, unless all are.
    void plan(const std::string& name, CaseSnapshot& snapshot) {
        const std::filesystem::path& out = options_.run.out;
        std::size_t refused = 0;
        bool one_fits = false;
        std::string shortage;
        for (std::size_t run = 0; run < design_.runs(); ++run) {
            // The settings count as text among what must be the same for a resume.
            std::vector<std::string> texts = typed_settings(name);
            RunRequest request{.source = nullptr,
                               .settings = parse_settings(texts),
                               .folder = absolute(out / run_folder(run, name)),
                               .is_brief = keep_ == Keep::results};
            for (const Design::Factor& factor : design_.factors) {
                const std::optional<std::string> key = key_for(name, factor.key);
                if (!key) continue;
                request.settings.push_back({*key, factor.values[run], options_.file});
                texts.push_back(request.settings.back().text());
            }
            identity_.push_back(texts);
            Part& part = parts_.emplace_back(Part{run, name, std::move(request), &snapshot, {}});
            try {
                LoadedCase loaded = snapshot.load(part.request.settings);
                part.request.gains_from_gpu = loaded.parameters().gains_from_gpu();
                part.revision = loaded.revision();
                const auto is_new = [&](const std::filesystem::path& input) {
                    return std::ranges::count(inputs_, input) == 0;
                };
                const bool is_first = run == refused;
                const Json identity =
                    is_first || std::ranges::any_of(loaded.inputs(), is_new) ? identity_of(loaded) : Json();
                try {
                    // Some names are known only once the files are read.
                    if (snapshot.add_variant(loaded) || !one_fits) snapshot.check(loaded);
                    one_fits = true;
                } catch (const MemoryError& error) {
                    shortage = error.what();  // which may be over when the run's turn comes
                } catch (const InputError&) {
                    if (is_first) throw;  // a later one fails in its own run
                }
                if (!identity.is_null()) identity_.push_back(identity);
                for (const std::filesystem::path& input : loaded.inputs()) {
                    if (is_new(input)) inputs_.push_back(input);
                }
            } catch (const InputError& error) {
                part.status = {.exit = static_cast<int>(Exit::bad_input), .message = error.what()};
                if (++refused == design_.runs()) throw InputError("{}", parts_[parts_.size() - refused].status.message);
            }
        }
        if (!one_fits) throw MemoryError("{}", shortage);
        warn_of_failures();
    }

    void warn_of_failures() const {
        int warnings = 0;
        for (const Part& part : parts_) {
            if (part.status.finished() || part.status.stopped() || ++warnings > 10) continue;
            context_.log.warn("run {} fails: {}", part.run, part.status.message);
        }
    }

    /// Returns whether no run is left to do.
    bool collect() {
        warn_of_failures();
        for (SweepRow& row : rows_) row.status.exit = 0;
        std::vector<std::pair<std::string, Json>> finished;
        for (const Part& part : parts_) {
            SweepRow& row = rows_[part.run];
            if (!part.status.finished()) {
                if (row.status.finished() || row.status.stopped()) row.status = part.status;
                continue;
            }
            row.numbers.update(numbers_of(part.status.summary["results"], part.name));
            finished.emplace_back(fmt::format("run {}", part.run), part.status.summary["warnings"]);
        }
        repeat_warnings(finished, context_.log);
        return std::ranges::none_of(parts_, &RunStatus::stopped, &Part::status);
    }

    const StudyOptions& options_;
    const Context& context_;
    const std::string text_;
    Named<std::filesystem::path> cases_;
    std::vector<CaseSnapshot> snapshots_;  // one for each case
    std::vector<Response> responses_;
    Keep keep_ = Keep::results;
    std::optional<bool> read_elsewhere_;  // declared so that a misspelled table gets its suggestion
    std::vector<std::filesystem::path> inputs_;
    Design design_;
    Json identity_;
    std::vector<Part> parts_;
    std::vector<SweepRow> rows_;
};

}  // namespace

RunResult sweep(const StudyOptions& options, const Context& context, WorkerPool& pool) {
    return Sweep(options, context).run(pool);
}

}  // namespace vivace
