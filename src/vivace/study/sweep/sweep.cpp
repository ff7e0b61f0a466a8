#include <regex>

#include "vivace/io/files.hpp"
#include "vivace/study/sweep/acceptance.hpp"
#include "vivace/study/sweep/report.hpp"
#include "vivace/study/sweep/traces.hpp"
#include "vivace/study/sweep/variants.hpp"

namespace vivace {
namespace {

enum class Keep { results, folders };

constexpr std::array other_tables{"sweep", "sample", "accept"};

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
        if (is_paired_ && (design_.factors.front().sampled || !design_.factors.back().sampled))
            throw InputError("{}: paired needs both a [sweep] and a [sample].", study.where("paired"));
        for (std::size_t i = 0; i < cases_.size(); ++i)
            plan(swept_.emplace_back(SweptCase{cases_[i].first, &snapshots_[i]}));
        acceptance_.emplace(study, std::bind_front(&Sweep::unit_of, this));
    }

    RunResult run(WorkerPool& pool) {
        std::vector<std::string> files{"sweep.csv"};
        if (acceptance_->is_stated()) files.emplace_back("accepted.csv");
        StudyFolder folder(
            options_, {.study = text_, .files = files, .inputs = inputs_, .cases = snapshots_, .identity = identity_});
        std::vector<std::unique_ptr<CaseRuns>> runs;
        std::vector<CaseRuns::Order> orders;
        std::size_t outdated = 0;
        for (SweptCase& swept : swept_) {
            runs.push_back(swept.batch_sizes ? runs_in_batches(swept, folder.files(), pool.seats(gains_from_gpu()))
                                             : runs_in_folders(swept, options_, keep_ != Keep::folders));
            outdated += runs.back()->restore();
            std::ranges::move(runs.back()->orders(), back_inserter(orders));
        }
        warn_of_outdated(outdated, "runs", context_.log);
        carry_out(std::move(orders), design_.runs() * swept_.size(), folder, pool);
        repeat_runs_warnings();

        RunResult result;
        result.finished = std::ranges::none_of(
            swept_, [](const SweptCase& swept) { return std::ranges::any_of(swept.results, &VariantResult::stopped); });
        SweepTable table(swept_);
        SweepReport report{.responses = responses_, .controls = is_paired_ ? design_.points : 1};
        if (acceptance_->is_stated())
            report.acceptance = acceptance_->judge(table, is_paired_ ? design_.points : design_.runs(), context_.log);
        write_tables(table, folder.files());
        for (std::size_t i = 0; i < swept_.size(); ++i) {
            std::vector<CaseRuns::Order> again = runs[i]->fetch_traces(runs_to_trace(table));
            if (result.finished) carry_out(std::move(again), 0, folder, pool);
            std::ranges::move(trace_figures(design_, table, swept_[i]), back_inserter(report.traces));
        }
        report.add_to(result.outcome, design_, table, context_.log);

        const SweepTable::Status& first = table.statuses[0];
        const bool all_failed = result.finished && table.count("finished") == 0;
        const std::string error = all_failed ? "every run failed, the first thus: " + first.message : "";
        folder.conclude("sweep", checksum(folder.files().path() / "sweep.csv"), context_, result, error);
        if (all_failed) throw Error(first.exit, error);
        return result;
    }

private:
    /// `in_all` is the number of runs that the progress counts to, or 0.
    void carry_out(std::vector<CaseRuns::Order> orders, std::size_t in_all, StudyFolder& folder,
                   WorkerPool& pool) const {
        std::vector<RunRequest> requests;
        std::size_t left = 0;
        for (CaseRuns::Order& order : orders) {
            requests.push_back(std::move(order.request));
            left += order.runs;
        }
        folder.claim(requests);
        pool.run_all(std::move(requests), context_.stop, [&](std::size_t number, RunStatus status) {
            orders[number].take(std::move(status));
            left -= orders[number].runs;
            if (in_all == 0) return;
            context_.log.progress(1 - static_cast<double>(left) / static_cast<double>(in_all),
                                  fmt::format("{} of {} runs", in_all - left, in_all));
        });
        context_.log.clear_bar();
    }

    void write_tables(const SweepTable& table, ResultsFolder& folder) const {
        folder.remove("accepted.csv");
        folder.write("sweep.csv", [&](std::ostream& file) { table.print(design_, false, file); });
        if (!table.accepted.empty())
            folder.write("accepted.csv", [&](std::ostream& file) { table.print(design_, true, file); });
    }

    bool gains_from_gpu() const {
        return std::ranges::any_of(swept_, [&](const SweptCase& swept) {
            return swept.batch_sizes ? design_.runs() >= swept.batch_sizes->worth_a_gpu
                                     : std::ranges::any_of(swept.variants, &SweptCase::Variant::gains_from_gpu);
        });
    }

    /// Of a column of the table; empty if it has none.
    std::string unit_of(const std::string& result) const {
        for (const SweptCase& swept : swept_) {
            if (!swept.name.empty() && !result.starts_with(swept.name + ".")) continue;
            const std::string own = result.substr(swept.name.empty() ? 0 : swept.name.size() + 1);
            const std::string unit = swept.units.of(std::regex_replace(own, std::regex(R"(\[\d+\])"), "")).value_or("");
            return unit == "1" || unit == ResultUnits::count ? "" : unit;
        }
        return "";
    }

    void read_own_keys(const Document& study) {
        std::filesystem::path only;
        const bool has_several = study.root().value("case", Json()).is_object();
        const auto declare = [&](Keys& keys) {
            const char* help = "A study names the case file to run, or a table of several by name.";
            (has_several ? keys.add("case", cases_, help) : keys.add("case", only, help)).required();
            keys.add("response", responses_, "The results that the report follows.").or_single();
            keys.add("keep", keep_, "Each run's results and series, or its whole folder.")
                .choices({"results", "folders"});
            keys.add("paired", is_paired_,
                     "Whether a point's run in the first combination is the control of its others.");
            for (const char* table : other_tables) keys.add(table, read_elsewhere_, "");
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
        inputs_ =
            read_keys(study.part([](const std::string& key) { return std::ranges::count(other_tables, key) == 0; }),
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

    void plan(SweptCase& swept) {
        for (const Design::Factor& factor : design_.factors) {
            const std::optional<std::string> key = key_for(swept.name, factor.key);
            if (key) swept.keys.push_back(*key), swept.factors.push_back(&factor);
        }
        const bool resumes_folders =
            options_.run.mode == ResultsFolder::Mode::resume && exists(options_.run.out / "runs");
        read_variants(swept,
                      {.study = options_.file,
                       .typed = typed_settings(swept.name),
                       .runs = design_.runs(),
                       .may_batch = !keep_ && !resumes_folders},
                      identity_, inputs_);
        warn_of_failures();
    }

    void warn_of_failures() const {
        int warnings = 0;
        for (const SweptCase& swept : swept_) {
            for (std::size_t run = 0; run < swept.results.size(); ++run) {
                const VariantResult& result = swept.results[run];
                if (result.finished() || result.stopped() || ++warnings > 10) continue;
                context_.log.warn("run {} fails: {}", run, result.message);
            }
        }
    }

    void repeat_runs_warnings() const {
        warn_of_failures();
        std::vector<std::pair<std::string, Json>> warned;
        for (const SweptCase& swept : swept_) {
            for (std::size_t run = 0; run < swept.results.size(); ++run) {
                const std::vector<std::string>& warnings = swept.results[run].warnings;
                if (!warnings.empty()) warned.emplace_back(fmt::format("run {}", run), warnings);
            }
        }
        repeat_warnings(warned, context_.log);
    }

    const StudyOptions& options_;
    const Context& context_;
    const std::string text_;
    Named<std::filesystem::path> cases_;
    std::vector<CaseSnapshot> snapshots_;  // one for each case
    std::vector<Response> responses_;
    std::optional<Keep> keep_;
    bool is_paired_ = false;
    std::optional<bool> read_elsewhere_;  // declared so that a misspelled table gets its suggestion
    std::vector<std::filesystem::path> inputs_;
    Design design_;
    Json identity_;
    std::vector<SweptCase> swept_;
    std::optional<Acceptance> acceptance_;
};

}  // namespace

RunResult sweep(const StudyOptions& options, const Context& context, WorkerPool& pool) {
    return Sweep(options, context).run(pool);
}

}  // namespace vivace
