#pragma once

// How a system is stepped. A span of level l lasts `span * 4^l` steps. During it, a pair that began farther apart
// than reach(l) is taken not to meet, and a particle with no nearer partner moves by one Gaussian.

#include <cstdint>

#include "vivace/core/precision.hpp"
#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

enum class Integrator { leimkuhler_matthews, euler_maruyama };
enum class Scheme { multirate, plain };

inline constexpr int most_levels = 16;

struct Method {
    Integrator integrator = Integrator::leimkuhler_matthews;
    Scheme scheme = Scheme::multirate;
    Precision precision = Precision::single;
    double step = 0;
    double safety = 5;  ///< standard deviations of a pair's relative motion between its reach and its cut-off
    int span = 0;
    int levels = 1;

    std::int64_t steps_of(int level) const { return std::int64_t{span} << (2 * level); }
    double reach(const System& system, int level, int a, int b) const;
    /// The largest among the species present.
    double reach(const System& system, int level) const;
};

/// The step that keeps the bias of bond probabilities near 1% or less, as a round number.
double automatic_step(const System& system, Integrator integrator);
/// The step beyond which one step could carry a particle through another, or turn it half round.
double longest_step(const System& system);

/// These take the members of `method` that are declared before the one they choose.
int automatic_span(const System& system, const Method& method);
int automatic_levels(const System& system, const Method& method);
/// Whether 32-bit coordinates resolve the step of every moving species a hundredfold.
bool fits_single_precision(const System& system, double step);

/// With every choice made automatically, but for a `step` above 0.
Method automatic_method(const System& system, double step = 0, Integrator integrator = Integrator::leimkuhler_matthews,
                        Scheme scheme = Scheme::multirate);

}  // namespace vivace::receptors
