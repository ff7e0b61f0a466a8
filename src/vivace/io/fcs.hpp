#pragma once

// A flow cytometer's list-mode events: FCS 2.0, 3.0 and 3.1.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace vivace {

struct FcsChannel {
    std::string name, stain;
    std::vector<double> values;  ///< on a linear scale, with the amplifier's gain or logarithm undone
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
