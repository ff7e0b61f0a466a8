#pragma once

// A project of ProCell (.prc).

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vivace {

struct ProCellProject {
    /// A value with the bounds of its calibration; a maximum of 0 is unset.
    struct Number {
        double value, min, max;
    };
    struct Population {
        std::string name;
        double share;
        std::optional<Number> mean, sd;  ///< none if quiescent
    };

    std::filesystem::path initial, target, validation;  ///< empty if unset
    double time = 0, validation_time = 0, threshold = 0;
    double bins = 0, lowest_bin = 0, highest_bin = 0;
    double particles = 0, iterations = 0;
    bool asynchronous = true;
    std::vector<Population> populations;
};

/// The project names its histograms by paths of the machine that saved it; they are looked for beside it.
ProCellProject read_procell_project(const std::filesystem::path& file);

}  // namespace vivace
