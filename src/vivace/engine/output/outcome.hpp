#pragma once

#include <nlohmann/json.hpp>

#include "vivace/engine/output/figures.hpp"

namespace vivace {

/// What a run found. Only the root rank's is used.
struct Outcome {
    struct Fact {
        std::string label, value;
    };
    std::string answer;             ///< a sentence or two, which lead the report and the terminal's summary
    std::vector<Fact> facts;        ///< the few numbers that people came for, with their units
    Json results = Json::object();  ///< for summary.json, in the model's own units
    std::vector<Figure> figures;
};

}  // namespace vivace
