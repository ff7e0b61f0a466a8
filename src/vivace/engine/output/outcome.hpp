#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {

class ResultsFolder;

/// What a run found. Only the root rank's is used.
struct Outcome {
    struct Fact {
        std::string label, value;
    };
    std::string answer;             ///< a sentence or two, which lead the report and the terminal's summary
    std::vector<Fact> facts;        ///< the few numbers that people came for, with their units
    Json results = Json::object();  ///< for summary.json, in the model's own units
    std::vector<Figure> figures;
    /// By the names of their files, such as "probes.csv". One that has words in it is given as its text.
    std::map<std::string, std::variant<Series, std::string>> tables;
    /// The header lines of tables that the model has streamed to the folder itself, so that they get their units too.
    std::map<std::string, std::string> written_tables;
    std::vector<Field> maps;  ///< whole fields that sum up a run in memory; a folder has files for those
};

/// Where a job's output goes, beside its outcome.
struct Destination {
    bool has_folder = false;          ///< the same on every rank
    ResultsFolder* folder = nullptr;  ///< on the root alone
    bool keeps_frames = true;         ///< in the folder, or else in the root's memory
};

}  // namespace vivace
