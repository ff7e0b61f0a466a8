#include "vivace/core/error.hpp"
#include "vivace/engine/report.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/study.hpp"
#include "vivace/study/sweep_report.hpp"

namespace vivace {
namespace {

class Sweep {
public:
    Sweep(const StudyOptions& options, const Context& context) : options_(options), context_(context) {
        const Document study(read_file(options.file), options.file);
        read_own_keys(study);
        design_ = read_design(study, [&](const Dial& dial) { return is_whole(dial); });
        for (const Design::Factor& factor : design_.factors) refuse_setting_of(factor.key, options);
        rows_.resize(design_.runs());
        for (const auto& [name, file] : cases_) plan(name, file);
    }

    RunResult run(const RunAll& run_all) {
        StudyFolder folder(options_, {"sweep.csv"}, inputs_, identity_);
        std::vector<Order> orders;
        std::vector<Part*> parts;
        for (Part& part : parts_) {
            if (!part.receipt.stopped()) continue;
            if (has_finished(part.order.folder)) part.receipt.status = 0;
            if (part.receipt.stopped()) orders.push_back(part.order), parts.push_back(&part);
        }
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
        folder.conclude("sweep", checksum_of_bytes(table), context_, result);
        if (result.finished && result.outcome.results["finished"] == 0) {
            const Receipt& first = rows_[0].receipt;
            throw Error(first.failure(), "every run failed, the first thus: " + first.message);
        }
        return result;
    }

private:
    /// One case of one run.
    struct Part {
        std::size_t run;
        std::string name;
        Order order;
        Receipt receipt;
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

    bool is_whole(const Dial& dial) const {
        return std::ranges::any_of(cases_, [&](const auto& named) {
            const std::optional<std::string> key = key_for(named.first, dial.key);
            return key && takes_whole_numbers(named.second, {*key, dial.range, dial.unit});
        });
    }

    /// Reads every variant of a case. One that is refused counts as failed, unless all are.
    void plan(const std::string& name, const std::filesystem::path& file) {
        std::size_t refused = 0;
        for (std::size_t run = 0; run < design_.runs(); ++run) {
            Part& part = parts_.emplace_back(Part{run, name, {file, options_.run.out / run_folder(run, name), {}}, {}});
            std::vector<std::string>& settings = part.order.settings;
            const auto add = [&](const std::string& setting) {
                if (const std::optional<std::string> own = key_for(name, setting)) settings.push_back(*own);
            };
            std::ranges::for_each(options_.settings, add);
            for (const Design::Factor& factor : design_.factors) add(setting_for(factor.key, factor.values[run]));
            identity_.push_back(settings);
            try {
                LoadedCase loaded = load_variant(options_, file, settings);
                part.order.gains_from_gpu = loaded.parameters().gains_from_gpu();
                const auto is_new = [&](const std::filesystem::path& input) {
                    return std::ranges::count(inputs_, input) == 0;
                };
                if (run > refused && std::ranges::none_of(loaded.inputs(), is_new)) continue;
                const Json identity = identity_of(loaded);
                if (run == refused) check_inputs(loaded);  // some names are known only once the files are read
                identity_.push_back(identity);
                for (const std::filesystem::path& input : loaded.inputs()) {
                    if (is_new(input)) inputs_.push_back(input);
                }
            } catch (const InputError& error) {
                part.receipt = {2, error.what()};
                if (++refused == design_.runs())
                    throw InputError("{}", parts_[parts_.size() - refused].receipt.message);
            }
        }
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
        std::map<std::string, std::vector<std::size_t>> warnings;
        for (const Part& part : parts_) {
            SweepRow& row = rows_[part.run];
            if (!part.receipt.finished()) {
                if (row.receipt.finished() || row.receipt.stopped()) row.receipt = part.receipt;
                continue;
            }
            Json summary = read_summary(part.order.folder);
            row.numbers.update(numbers_of(summary["results"], part.name));
            for (const Json& warning : summary["warnings"]) warnings[warning].push_back(part.run);
        }
        int shown = 0;
        for (const auto& [warning, runs] : warnings) {
            const std::string others = runs.size() > 1 ? fmt::format(" and {} more", runs.size() - 1) : "";
            if (++shown <= 10) context_.log.warn("in run {}{}: {}", runs[0], others, warning);
        }
        return std::ranges::none_of(parts_, &Receipt::stopped, &Part::receipt);
    }

    const StudyOptions& options_;
    const Context& context_;
    Named<std::filesystem::path> cases_;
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
