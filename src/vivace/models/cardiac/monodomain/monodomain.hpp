#pragma once

#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/observe/observed_tissue.hpp"
#include "vivace/models/cardiac/observe/probes.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {

/// dV/dt = div(D grad V) - I_ion + stimulus, on one rank's part of a tissue, in either precision. stepper.hpp
/// implements it, observe/ looks at it, and branch.hpp tries several futures of it.
class Monodomain : public ObservedTissue, public Stateful {
public:
    /// Of this rank's part, on average over the steps so far.
    struct Work {
        double bytes_per_step;  ///< the fewest that it moves
        double active_share;    ///< of its rows that took a step
    };

    /// Takes steps toward `until`, for at most about a second. Throws NumericalError if the voltage runs away.
    /// Collective.
    virtual VoltageSamples advance(double until) = 0;

    /// One of an ionic model's states in this rank's rows, as it is stored.
    virtual std::vector<double> cell_states(const IonicModel& model, std::size_t state) const = 0;
    /// Their free calcium in mM; NaN for a model without it.
    virtual std::vector<float> calcium() const = 0;
    virtual std::vector<StateArray> arrays() const = 0;
    virtual Work work() const = 0;
};

/// Collective.
std::unique_ptr<Monodomain> make_monodomain(const DiffusionOperator& diffusion, MonodomainProblem problem,
                                            const Context& context);

/// One cell of each class, with nothing between them, on this rank alone.
std::unique_ptr<Monodomain> make_single_cells(MonodomainProblem problem, const Context& context);

/// The whole state of each of this rank's rows that are of this model. The others' mean nothing.
std::vector<CellState> cells_of(const Monodomain& tissue, const IonicModel& model);

/// What a device holds for each unknown beside the matrix.
double cell_bytes(std::span<const CellKind> cells, bool has_maps, Precision precision, int kept_beats);

}  // namespace vivace::cardiac
