#pragma once

// A flow cytometer's list-mode events: FCS 2.0 to 3.2.

#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vivace {

struct FcsChannel {
    std::string name, stain;
    std::vector<double> values;  ///< on a linear scale, with the amplifier's gain or logarithm undone
    std::optional<double> voltage = {}, gain = {};  ///< the detector's settings, $PnV and $PnG
    std::array<double, 2> top{NAN, NAN};            ///< $PnR - 1 and $PnR, on the scale of the values

    /// Whether a value, before any compensation, is at the top of the detector's range.
    bool is_off_scale(double value) const { return value >= top[0] && value <= top[1]; }
};

struct FcsDataSet {
    std::string file;
    std::string version;
    std::map<std::string, std::string> keywords;  ///< by their names in lower case
    std::vector<FcsChannel> channels;
    std::vector<std::string> warnings;
    bool has_next = false;  ///< whether another data set follows in the file

    std::size_t events() const { return channels[0].values.size(); }

    /// The channel with this name, stain or number from 1. Throws InputError with the choices.
    const FcsChannel& channel(std::string_view wanted) const;

    /// The spillover matrix as it is written, or "".
    std::string spillover() const;

    /// Undoes the spillover between the channels that the matrix names.
    void compensate();
};

bool is_fcs(const std::filesystem::path& file);

/// Data sets count from 1. Throws InputError.
FcsDataSet read_fcs(const std::filesystem::path& file, int data_set = 1);

}  // namespace vivace
