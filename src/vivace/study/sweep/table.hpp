#pragma once

#include <iosfwd>

#include "vivace/study/sweep/swept_case.hpp"

namespace vivace {

/// What all runs of a sweep have given, by columns.
struct SweepTable {
    struct Column {
        std::string name;
        bool is_whole;
        std::vector<double> values;  ///< NaN where a run has none
    };
    struct Status {
        Exit exit = Exit::finished;
        std::string message = {};
        const char* word() const {
            return exit == Exit::finished ? "finished" : exit == Exit::stopped ? "stopped" : "failed";
        }
    };

    std::vector<Column> columns;  ///< in the order in which they first appear
    std::vector<Status> statuses;
    std::vector<bool> accepted;  ///< empty unless the study has [accept]

    /// Takes the numbers out of the cases' results.
    explicit SweepTable(std::span<SweptCase> cases);

    /// Null if no run has that result.
    const std::vector<double>* find(std::string_view name) const;
    std::vector<std::string> names() const;
    std::size_t count(std::string_view status) const { return std::ranges::count(statuses, status, &Status::word); }
    /// Whether the report's figures have this run.
    bool keeps(std::size_t run) const {
        return accepted.empty() ? statuses[run].exit == Exit::finished : accepted[run];
    }

    /// As sweep.csv.
    void print(const Design& design, bool only_accepted, std::ostream& file) const;
};

/// A swept value, for people.
std::string value_text(const Json& value);

}  // namespace vivace
