#include <sstream>

#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/study/sweep/swept_case.hpp"
#include "vivace/study/workers/batch.hpp"

namespace vivace {
namespace {

/// The summary of a run that need not be done again, or null. One that has kept too little is erased.
Json kept_summary(const std::filesystem::path& folder, bool may_be_brief) {
    if (!exists(folder / "summary.json")) return nullptr;
    try {
        Json summary = read_summary(folder);
        if (may_be_brief || !summary.contains("brief")) return summary["status"] == "finished" ? summary : Json();
    } catch (const InputError&) {
        if (file_size(folder / "summary.json") > 0) throw;  // or else a failure of power has emptied it
    }
    ResultsFolder::erase(folder);
    return nullptr;
}

/// The first few columns of a run's series from a time on, which then counts as 0.
Series trace_in(const std::filesystem::path& folder, double start) {
    constexpr std::size_t most_columns = 4;
    constexpr std::size_t most_rows = 1000;
    const Json units = value_at(read_summary(folder), "units.series");
    if (!units.is_object() || !exists(folder / "series.csv")) return {};
    Series trace;
    for (const auto& [name, unit] : units.items()) {
        const bool has_unit = unit.is_string() && unit != "1" && unit != ResultUnits::count;
        if (trace.columns.size() < most_columns)
            trace.columns.push_back(with_unit(name, has_unit ? unit.get<std::string>() : ""));
    }
    std::istringstream lines(read_file(folder / "series.csv"));
    std::vector<std::string> shown;
    for (std::string line; std::getline(lines, line);) {
        if (parse_number<double>(line.substr(0, line.find(','))).value_or(-1) >= start) shown.push_back(line);
    }
    for (const std::size_t line : evenly_spread(shown.size(), most_rows)) {
        std::istringstream cells(shown[line]);
        std::vector<double>& row = trace.rows.emplace_back();
        for (std::string cell; row.size() < trace.columns.size(); cell.clear()) {
            std::getline(cells, cell, ',');
            row.push_back(parse_number<double>(cell).value_or(std::numeric_limits<double>::quiet_NaN()));
        }
        row[0] -= start;
    }
    return trace;
}

class FolderRuns final : public CaseRuns {
public:
    FolderRuns(SweptCase& swept, const StudyOptions& options, bool are_brief)
        : swept_(swept), options_(options), are_brief_(are_brief) {}

    std::size_t restore() override {
        std::size_t outdated = 0;
        for (std::size_t run = 0; run < swept_.results.size(); ++run) {
            if (!swept_.results[run].stopped()) continue;
            if (erase_if_outdated(folder_of(run), swept_.variants[run].revision)) ++outdated;
            const Json summary = kept_summary(folder_of(run), are_brief_);
            if (!summary.is_null()) swept_.results[run] = result_in(summary);
        }
        return outdated;
    }

    std::vector<Order> orders() override {
        const auto source = std::make_shared<const std::string>(swept_.snapshot->text());
        std::vector<Order> list;
        for (std::size_t run = 0; run < swept_.results.size(); ++run) {
            VariantResult& result = swept_.results[run];
            if (!result.stopped()) continue;
            const auto take = [&result](const RunStatus& status) {
                result = status.finished() ? result_in(status.summary) : failure_of(status);
            };
            list.push_back({.request = {.source = source,
                                        .settings = swept_.settings_of(run, options_.file),
                                        .folder = folder_of(run),
                                        .is_brief = are_brief_,
                                        .gains_from_gpu = swept_.variants[run].gains_from_gpu},
                            .runs = 1,
                            .take = take});
        }
        return list;
    }

    std::vector<Order> fetch_traces(const std::vector<std::size_t>& runs) override {
        for (const std::size_t run : runs)
            swept_.results[run].trace = trace_in(folder_of(run), swept_.variants[run].trace_start);
        return {};
    }

private:
    std::filesystem::path folder_of(std::size_t run) const {
        return absolute(options_.run.out / run_folder(run, swept_.name));
    }

    SweptCase& swept_;
    const StudyOptions& options_;
    bool are_brief_;
};

}  // namespace

std::unique_ptr<CaseRuns> runs_in_folders(SweptCase& swept, const StudyOptions& options, bool are_brief) {
    return std::make_unique<FolderRuns>(swept, options, are_brief);
}

}  // namespace vivace
