#pragma once

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/models/tumor/equations/constants.hpp"
#include "vivace/models/tumor/setup/refinement.hpp"
#include "vivace/models/tumor/setup/therapy.hpp"

namespace vivace::tumor {

struct Time {
    double end = 0, step = 0.05;

    /// The first time after this one at which a step ends in any case: a multiple of the fewest tenths of a day that
    /// whole steps fill. Outputs never end a step, and those at such times cost no step of their own.
    double next_landing(double time) const;
    void declare(Keys& keys);
};

/// The shortcuts. Those that a case leaves open follow its accuracy.
struct Numerics {
    std::optional<Precision> precision;
    std::optional<bool> fixed_cycles, coarse_solutes;
    std::optional<int> solutes_every, elastic_every;
    std::optional<double> elastic_tolerance;
    double tolerance = 1e-6;
    int most_cycles = 100;
    void declare(Keys& keys);
};

struct TumorOutput : TimedOutput {
    TumorOutput();
    std::optional<bool> nifti;
    int stride = 0;
    void declare(Keys& keys);
};

/// The keys of the task `simulate`.
struct Parameters {
    Domain grid;
    Refinement refinement;
    Time time;
    bool medium = false;
    double stirring = 10;
    std::vector<Region> initial;
    Constants constants;
    Therapy therapy;
    Numerics numerics;
    TumorOutput output;

    void declare(Keys& keys);
    /// Also fills in the defaults that depend on other keys.
    void check(Accuracy accuracy, Problems& problems);

    /// How far oxygen reaches into the tumor, in mm.
    double rim_depth() const;
    /// Whether the voxels and the edge are both finer than that. If not, the results are only qualitative.
    bool resolves_rim() const;
    void warn_of_resolution(Log& log) const;
    void warn_of_idle_therapy(Log& log) const;

private:
    void fill_numerics(Accuracy accuracy);
    double shortest_reach() const;
};

}  // namespace vivace::tumor
