#pragma once

#include <functional>

#include "vivace/models/cardiac/ionic/cell_kind.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/monodomain/pulses.hpp"
#include "vivace/models/cardiac/observe/thresholds.hpp"

namespace vivace::cardiac {

/// All that a stepper is given beside its diffusion: the cells at a tissue's unknowns, and what is done to them.
struct MonodomainProblem {
    /// A parameter that is a factor times one of the `parameter_maps`.
    struct Varied {
        std::size_t parameter, map;
        double factor;
        auto operator<=>(const Varied&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
    };
    /// Cells that are alike: those of one kind, under the same stimuli.
    struct Class {
        CellKind cell;
        CellState initial = cell.initial_state();
        std::vector<std::size_t> stimuli = {};
        std::vector<Varied> varied = {};
    };
    std::vector<Class> classes;
    std::vector<Pulses> stimuli;

    // For each unknown of the tissue, or of this rank's part. A stepper reads these as it is made, and keeps neither.
    std::vector<std::uint16_t> cell_class;
    std::vector<std::size_t> class_sizes;  ///< as add_stimulus() counts them
    std::span<const std::int32_t> ids;     ///< in the user's numbering; none if that is the unknowns' own

    /// A number for each of this rank's rows. A stepper does not keep these either.
    std::vector<std::vector<double>> parameter_maps;

    std::vector<std::int32_t> sampled;                  ///< unknowns whose voltage is wanted at every step
    std::function<std::string(std::size_t row)> place;  ///< of one of this rank's rows, for a message

    CellNumerics numerics;
    double dt = 0;
    Thresholds thresholds;
    int kept_beats = 0;

    /// Splits the classes that it reaches.
    void add_stimulus(const Pulses& pulses, const std::vector<std::int32_t>& unknowns);
    /// Takes the ids and the places from a tissue.
    void locate_in(const Discretization& tissue, const LocalRows& rows);
};

}  // namespace vivace::cardiac
