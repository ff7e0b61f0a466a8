#include "vivace/core/memory_error.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/study.hpp"
#include "vivace/study/sweep/report.hpp"

namespace vivace {
namespace {

class Sweep {
public:
    Sweep(const StudyOptions& options, const Context& context)
        : options_(options), context_(context), text_(read_file(options.file)) {
        const Document study(text_, options.file);
        read_own_keys(study);
        for (const auto& [name, file] : cases_) {
            snapshots_.emplace_back(CaseSnapshot::Source{
                .file = file, .name = name, .study = options.file, .typed = typed_settings(name).size()});
        }
        design_ = read_design(study, [&](const FreeParameter& parameter) { return is_whole(parameter); });
        for (const Design::Factor& factor : design_.factors) refuse_setting_of(factor.key, options);
        rows_.resize(design_.runs());
        for (std::size_t i = 0; i < cases_.size(); ++i) plan(cases_[i].first, snapshots_[i]);
    }

    RunResult run(const RunAll& run_all) {
        StudyFolder folder(
            options_,
            {.study = text_, .files = {"sweep.csv"}, .inputs = inputs_, .cases = snapshots_, .identity = identity_});
        std::vector<Order> orders;
        std::vector<Part*> parts;
        std::size_t outdated = 0;
        for (Part& part : parts_) {
            if (!part.receipt.stopped()) continue;
            if (erase_if_outdated(part.order.folder, part.revision)) ++outdated;
            if (has_finished(part.order.folder)) part.receipt.status = 0;
            if (part.receipt.stopped()) orders.push_back(part.order), parts.push_back(&part);
        }
        warn_of_outdated(outdated, "runs", context_.log);
        folder.claim(orders);
        const std::vector<Receipt> receipts = run_all(orders, [&](std::size_t ended) {
            const std::size_t done = parts_.size() - orders.size() + ended;
            context_.log.progress(static_cast<double>(done) / static_cast<double>(parts_.size()),
                                  fmt::format("{} of {} runs", done, parts_.size()));
        });
        context_.log.clear_bar();
        for (std::size_t i = 0; i < parts.size(); ++i) parts[i]->receipt = receipts[i];

        RunResult result;
        result.finished = collect();
        const std::string table = sweep_table(design_, rows_);
        folder.files().write("sweep.csv", table);
        report_sweep(design_, rows_, responses_, context_.log, result.outcome);
        const Receipt& first = rows_[0].receipt;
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
        Order order;
        Receipt receipt;
        int revision = 0;
    };

    void read_own_keys(const Document& study) {
        std::filesystem::path only;
        const bool has_several = study.root().value("case", Json()).is_object();
        const auto declare = [&](Keys& keys) {
            const char* help = "A study names the case file to run, or a table of several by name.";
            (has_several ? keys.add("case", cases_, help) : keys.add("case", only, help)).required();
            keys.add("response", responses_, "The results that the report follows.").or_single();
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
            Order order{out / snapshot.saved_name(), out / run_folder(run, name), typed_settings(name)};
            for (const Design::Factor& factor : design_.factors) {
                if (const auto own = key_for(name, setting_for(factor.key, factor.values[run])))
                    order.settings.push_back(*own);
            }
            identity_.push_back(order.settings);
            Part& part = parts_.emplace_back(Part{run, name, std::move(order), {}});
            try {
                LoadedCase loaded = snapshot.load(part.order.settings);
                part.order.gains_from_gpu = loaded.parameters().gains_from_gpu();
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
                part.receipt = {2, error.what()};
                if (++refused == design_.runs())
                    throw InputError("{}", parts_[parts_.size() - refused].receipt.message);
            }
        }
        if (!one_fits) throw MemoryError("{}", shortage);
        warn_of_failures();
    }

    void warn_of_failures() const {
        int warnings = 0;
        for (const Part& part : parts_) {
            if (part.receipt.finished() || part.receipt.stopped() || ++warnings > 10) continue;
            context_.log.warn("run {} fails: {}", part.run, part.receipt.message);
        }
    }

    /// Returns whether no run is left to do.
    bool collect() {
        warn_of_failures();
        for (SweepRow& row : rows_) row.receipt.status = 0;
        std::vector<std::pair<std::string, std::filesystem::path>> finished;
        for (const Part& part : parts_) {
            SweepRow& row = rows_[part.run];
            if (!part.receipt.finished()) {
                if (row.receipt.finished() || row.receipt.stopped()) row.receipt = part.receipt;
                continue;
            }
            row.numbers.update(numbers_of(read_summary(part.order.folder)["results"], part.name));
            finished.emplace_back(fmt::format("run {}", part.run), part.order.folder);
        }
        repeat_warnings(finished, context_.log);
        return std::ranges::none_of(parts_, &Receipt::stopped, &Part::receipt);
    }

    const StudyOptions& options_;
    const Context& context_;
    const std::string text_;
    Named<std::filesystem::path> cases_;
    std::vector<CaseSnapshot> snapshots_;  // one for each case
    std::vector<Response> responses_;
    std::optional<bool> read_elsewhere_;  // declared so that a misspelled table gets its suggestion
    std::vector<std::filesystem::path> inputs_;
    Design design_;
    Json identity_;
    std::vector<Part> parts_;
    std::vector<SweepRow> rows_;
};

}  // namespace

RunResult sweep(const StudyOptions& options, const Context& context, const RunAll& run_all) {
    return Sweep(options, context).run(run_all);
}

}  // namespace vivace
