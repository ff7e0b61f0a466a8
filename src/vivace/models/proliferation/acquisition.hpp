#pragma once

#include "vivace/core/log.hpp"
#include "vivace/models/proliferation/gate.hpp"
#include "vivace/models/proliferation/histogram.hpp"

namespace vivace::proliferation {

/// How a case's files become histograms. A text file is one already; an FCS file needs a channel, and may be gated.
struct Acquisition {
    std::string channel;
    bool compensate = false;
    int data_set = 1;
    std::vector<Gate> gates;

    /// Adds its keys to the top level of a case.
    void declare(Keys& keys);

    /// Never without cells. Throws InputError.
    Histogram read(const std::filesystem::path& file, Log& log) const;
};

/// The [initial] table.
struct InitialKeys {
    std::vector<std::filesystem::path> files;
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// Rows of a level and a count, as FlowJo exports them and cuProCell writes them.
Histogram read_histogram(const std::filesystem::path& file);

Histogram pooled(const std::vector<Histogram>& parts);

}  // namespace vivace::proliferation
