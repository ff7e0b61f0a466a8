#pragma once

#include "vivace/engine/output/outcome.hpp"
#include "vivace/study/sweep/table.hpp"

namespace vivace {

/// A [[response]] table: a result that the report follows.
struct Response {
    enum class Shown { value, increase, percent_increase, percent_decrease };
    std::string result, name;
    Shown shown = Shown::value;
    void declare(Keys& keys);
};

/// What a sweep's report is made of, beside its table.
struct SweepReport {
    std::vector<Response> responses;
    std::size_t controls;  ///< a run's change counts from the run with its number modulo this
    std::optional<Figure> acceptance = {};
    std::vector<Figure> traces = {};

    void add_to(Outcome& outcome, const Design& design, const SweepTable& table, Log& log) const;
};

}  // namespace vivace
