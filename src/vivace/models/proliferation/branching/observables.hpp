#pragma once

#include "vivace/models/proliferation/branching/dilution.hpp"
#include "vivace/models/proliferation/branching/generations.hpp"

namespace vivace::proliferation {

/// The visible cells at one time, expected or simulated. Each list has a column for each population.
struct Observables {
    Columns by_bin;  ///< with one more bin, for what is above the last edge
    Columns by_generation;

    std::vector<double> histogram() const;
    double cells() const { return sum_of(histogram()); }

    /// Adds a multiple of other observables of the same populations and bins.
    void add(const Observables& other, double factor = 1);
};

/// Each population's cells in each generation up to `last`, for each founder of the whole sample.
/// The grids are those that suit `anchor`.
Columns descendants(const PopulationModel& model, const PopulationModel& anchor, double time, int last,
                    Resolution resolution);

Observables expected_observables(const PopulationModel& model, const Dilution& dilution, Resolution resolution);

/// The divisions that a simulation has to draw, on average; at most, if cells die. Infinite if lineages go deeper
/// than they can be followed.
double expected_divisions(const PopulationModel& model, const Dilution& dilution);

/// All living cells, visible or not; NaN if lineages go deeper than they can be followed.
double expected_living(const PopulationModel& model, const Dilution& dilution, Resolution resolution);

}  // namespace vivace::proliferation
