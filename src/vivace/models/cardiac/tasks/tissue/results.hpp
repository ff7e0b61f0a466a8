#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/observe/map_statistics.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// What a tissue run has found, as the root sees it.
struct Findings {
    struct Map {
        MapStatistics statistics;
        std::size_t index;  ///< among the maps
    };
    struct Beat {
        Map activation, repolarization, duration;
    };

    double time;
    const Json& about;  ///< the results of set-up
    const Probes& probes;
    Series leads;  ///< of the ECG, if there is one
    double onset;  ///< of the last beat
    const StoredMesh& mesh;
    std::size_t nodes, places;              ///< a map has a value at each place: a node, or an element
    const std::optional<Surface>& surface;  ///< of a run with a folder
    std::span<const Field> maps;            ///< the first is each place's share of the volume, and is not for the user
    std::span<const BoxReader> readers;
    std::span<const Beat> beats;  ///< the latest, and then each kept one
    int most_activations;
    Device device;

    /// With NaN for "never" too.
    BoxReader known_times(const Map& map) const;
};

/// Fills in the outcome, and writes the maps, the traces and openCARP's files.
void conclude_tissue(const TissueKeys& keys, const Findings& findings, const History& history, Outcome& outcome);

}  // namespace vivace::cardiac
