#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// dV/dt = div(D grad V) - I_ion + stimulus, on one rank's part of a tissue. A step advances the cells, and then
/// diffuses their new voltage. Calls that return the same on every rank are collective.
class Monodomain : public Stateful {
public:
    /// The voltage of each sampled unknown, at the first step and after each.
    using Samples = std::vector<std::vector<double>>;

    virtual std::int64_t steps() const = 0;

    /// Takes steps toward `until`, for at most about a second. Throws NumericalError if the voltage runs away.
    virtual Samples advance(double until) = 0;

    /// Of the voltage; `flagged` is the share of the tissue that is excited.
    virtual Moments moments() const = 0;

    /// The sum of (A V)_i / r_i at each of some points outside the tissue.
    virtual std::vector<double> far_field(std::span<const Vec3> points) = 0;

    /// Lets go of the whole tissue, which any rank but the root may then free.
    virtual void forget_tissue(bool keeps_far_field) = 0;

    // For a protocol that tries several futures, with the whole tissue on one rank:
    static constexpr int most_together = SharedMatrixPass<Diffuse<float>>::most;
    /// A copy on the same device, which shares the matrix.
    virtual std::unique_ptr<Monodomain> branch() const = 0;
    /// Like advance(), for this and for branches that are at the same step, on one read of the matrix.
    virtual void advance_with(std::span<Monodomain* const> others, double until) = 0;
    /// Replaces a stimulus's pulses, while neither the old nor the new ones act.
    virtual void set_pulses(std::size_t stimulus, const Pulses& pulses) = 0;
    /// Counts activations from now on. A place that has had fewer than `beats` may still be waiting for an earlier
    /// wave, so its count starts below zero.
    virtual void restart_count(int beats) = 0;
    /// Like state(), under another table's name. The step is the caller's to keep.
    virtual void list(Archive& archive, const std::string& table, std::int64_t step) = 0;

    // This rank's rows:
    virtual const std::vector<std::int32_t>& unknowns() const = 0;
    virtual std::vector<float> voltage() const = 0;
    virtual std::vector<float> calcium() const = 0;  ///< NaN for a cell model without it
    virtual CellState cell(std::size_t row) const = 0;
    /// The times of a kept beat, counted from 1, or of the latest, which is 0.
    virtual std::vector<double> beat_times(int beat, bool repolarization) const = 0;
    virtual std::vector<std::int32_t> activations() const = 0;
    virtual std::vector<StateArray> arrays() const = 0;

    /// The fewest bytes that this rank's part moves in a step, on average.
    virtual double bytes_per_step() const = 0;
    /// The share of its rows that took a step, on average; the others coasted.
    virtual double active_share() const = 0;
};

template <class Real>
std::unique_ptr<Monodomain> make_monodomain(Diffusion<Real> diffusion, int substeps, MonodomainProblem problem,
                                            const Context& context);

/// All of a small system, on this rank alone. `problem` has each row's class and mass.
std::unique_ptr<Monodomain> make_on_one_rank(const Rows& rows, int substeps, MonodomainProblem problem,
                                             const Context& context);

/// One cell of each class, with nothing between them, on this rank alone.
std::unique_ptr<Monodomain> make_single_cells(MonodomainProblem problem, const Context& context);

/// What a device holds for each unknown beside the matrix.
double cell_bytes(const CellKeys& cell, Precision precision, int kept_beats);

}  // namespace vivace::cardiac
