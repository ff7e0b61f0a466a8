#pragma once

#include "vivace/core/log.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/study/design.hpp"
#include "vivace/study/workers/protocol.hpp"

namespace vivace {

/// A [[response]] table: a result that the report follows.
struct Response {
    enum class Shown { value, increase, percent_increase, percent_decrease };
    std::string result, name;
    Shown shown = Shown::value;
    void declare(Keys& keys);
};

struct SweepRow {
    RunStatus status;
    Json numbers = Json::object();
};

std::string sweep_table(const Design& design, const std::vector<SweepRow>& rows);

void report_sweep(const Design& design, const std::vector<SweepRow>& rows, std::vector<Response> responses, Log& log,
                  Outcome& outcome);

}  // namespace vivace
