#pragma once

#include "vivace/core/log.hpp"
#include "vivace/models/proliferation/cytometry/gate.hpp"
#include "vivace/models/proliferation/cytometry/text_events.hpp"

namespace vivace::proliferation {

/// The label of the cells in one file.
struct Tube {
    std::string name;
    Histogram cells = {};
    std::string failure = {};                       ///< why it has no cells, as a sentence
    std::optional<double> voltage = {}, gain = {};  ///< of the label's detector
};

/// Warns if the label was measured at another voltage or gain in `tube`. Returns whether the voltage differs.
bool compare_settings(const Tube& initial, const Tube& tube, Log& log);

/// The [initial] table.
struct InitialKeys {
    std::vector<std::filesystem::path> files;
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// How a case's files become histograms. A table may be one already; a list of events needs a channel, and may be
/// gated.
struct Acquisition {
    std::string channel;
    bool compensate = false;
    int data_set = 1;
    std::vector<Gate> gates;

    /// Adds its keys to the top level of a case.
    void declare(Keys& keys);

    /// A tube in which no event is left has a `failure`. Throws InputError for a file that cannot be read.
    Tube read_well(const std::filesystem::path& file, Log& log) const { return read_gated(file, false, log); }
    /// The same, but never without cells.
    Tube read(const std::filesystem::path& file, Log& log) const;
    /// Unstained cells cannot pass a gate on a marker, so they skip those that would drop most of them.
    Tube read_unstained(const std::filesystem::path& file, Log& log) const;
    /// Each file of [initial], with a warning if they were not measured alike.
    std::vector<Tube> read_initial(const InitialKeys& initial, Log& log) const;

    /// All that those tubes depend on, as a key of shared_input().
    Json source(InitialKeys initial) const;

private:
    Tube read_gated(const std::filesystem::path& file, bool unstained, Log& log) const;
    Tube gated(FcsDataSet data, const std::string& label, bool unstained, Log& log) const;
};

Histogram pooled(const std::vector<Tube>& tubes);

}  // namespace vivace::proliferation
