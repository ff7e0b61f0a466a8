#pragma once

// summary.json, which says how a run or a study ended and what it found.

#include <filesystem>

#include "vivace/core/json_text.hpp"

namespace vivace {

struct Outcome;
struct ResultUnits;
struct Series;
class Frames;

/// What a summary is made of.
struct SummaryParts {
    std::string model, task;
    bool finished;
    std::string error;  ///< if it has failed
    const Json& results;
    const Json& units;
    const std::vector<std::string>& warnings;
    std::string state_hash;  ///< empty if there is none
    const Json& performance;
    const Json& provenance;  ///< beyond the program's version
};

Json make_summary(const SummaryParts& parts);

/// The unit of each number that a run reports, under "results", "series", "fields" and each table's name. It is null
/// where the task declares none.
Json units_of(const ResultUnits& units, const Outcome& outcome, const Series& series, const Frames& frames);

/// A JSON file of a results folder. Throws InputError if it is damaged, or from a later release.
Json read_stored_json(const std::filesystem::path& file);

/// A results folder's summary.json. Throws InputError.
Json read_summary(const std::filesystem::path& folder);

bool has_finished(const std::filesystem::path& folder);

/// Each number in a tree under its dotted name, with lists as [i]. True is 1 and false 0.
Json numbers_of(const Json& tree, const std::string& prefix = "");

std::vector<std::string> keys_of(const Json& table);

}  // namespace vivace
