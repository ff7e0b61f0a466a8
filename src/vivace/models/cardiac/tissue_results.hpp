#pragma once

#include <limits>

#include "vivace/models/cardiac/tissue_simulation.hpp"

namespace vivace::cardiac {

/// What a tissue run has found, collected on the root.
struct Findings {
    double time;
    const Safeguards& safeguards;
    const Probes& probes;
    std::vector<BeatTimes> beats;  ///< the latest, and then each kept one
    std::vector<std::int32_t> activations;
};

/// Fills in the outcome, and writes the maps, the traces and openCARP's files.
void conclude_tissue(const TissueCase& parameters, const Findings& findings, const History& history, Outcome& outcome);

/// Values at the unknowns as a field in the user's numbering, with NaN where nothing conducts.
template <class T>
Field on_mesh(const Tissue& tissue, const std::string& name, const char* unit, const std::vector<T>& values) {
    Field field{{name, unit, tissue.scheme() == Scheme::fv ? Field::On::cells : Field::On::points},
                std::vector(tissue.unknown_of().size(), std::numeric_limits<float>::quiet_NaN())};
    for (std::size_t unknown = 0; unknown < values.size(); ++unknown)
        field.values[tissue.ids()[unknown]] = static_cast<float>(values[unknown]);
    return field;
}

/// Such a field's value at a node: for finite volumes the mean, by volume, of the numbers around it.
float at_node(const Tissue& tissue, const std::vector<float>& field, std::size_t node);

/// A field of times, with NaN for "never" too.
std::vector<float> known_times(const Tissue& tissue, const std::vector<double>& times);

}  // namespace vivace::cardiac
