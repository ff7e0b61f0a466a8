#pragma once

// What a calibration compares its runs with.

#include "vivace/core/json.hpp"
#include "vivace/core/log.hpp"
#include "vivace/core/read_keys.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {

/// A [[data]] table.
struct DataKeys {
    struct Column {
        std::string column;
        std::optional<std::string> sd;
        std::optional<double> scale;
        void declare(Keys& keys);
    };
    std::filesystem::path file;
    std::string name;
    Named<std::string> where, conditions;
    std::optional<std::string> time, time_unit;
    double start = 0;
    Named<Column> columns;
    std::vector<std::string> settings;
    bool held_out = false;

    void declare(Keys& keys);
};

/// A [[scan]] table.
struct ScanKeys {
    std::filesystem::path image;
    std::vector<int> labels;
    double time = 0;
    bool held_out = false;

    void declare(Keys& keys);
};

struct Observation {
    std::string quantity;  ///< a column of series.csv, or without a time one of the results
    double time;           ///< in the model's unit, or NaN
    double value;
    double sd = 0;  ///< if it is known
};

/// What a finished run has given.
struct RunOutput {
    const Json& results;
    const Series& series;
    std::filesystem::path folder;  ///< if it has one
};

/// What one run is compared with.
struct Experiment {
    std::string name;
    std::vector<std::string> settings;
    bool held_out = false;
    std::vector<Observation> observations;
    Quantity time_unit = {1, ""};    ///< the data's, and how many of the model's that is
    std::optional<Image> mask = {};  ///< 1 in the tumor; the observations are then the shares missed and in excess

    /// What a finished run gives for each observation; then, for a mask, Dice's coefficient.
    std::vector<double> simulated_in(const RunOutput& run) const;
};

using Quantities = Named<std::optional<std::string>>;

/// What the readers need to know of the case, with some settings added.
struct CaseProbe {
    /// With its defaults filled in. Throws InputError.
    std::function<Json(const std::vector<std::string>& settings)> resolved;
    /// The columns of the series, or else the names of the results: each with its unit, if it has a fixed one.
    std::function<Quantities(const std::vector<std::string>& settings, bool in_time)> quantities;
};

/// One for each combination of conditions in the table. Throws InputError.
std::vector<Experiment> read_experiments(const DataKeys& keys, const CaseProbe& probe, Log& log);
Experiment read_experiment(const ScanKeys& keys, Log& log);

/// A run's series.csv, if it has one.
Series read_series(const std::filesystem::path& folder);

}  // namespace vivace
