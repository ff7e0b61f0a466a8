#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/equations/sharp_edge.hpp"
#include "vivace/models/tumor/mixture/state.hpp"

namespace vivace::tumor {

/// The step that advances the model, on any space. It never holds more than five scratch fields of a uniform grid, or
/// six with T cells: as many as a Cahn-Hilliard solve needs.
template <class Space> class Stepper {
public:
    using Real = typename Space::Real;

    Stepper(const Parameters& parameters, const Inputs& inputs, const Context& context);

    /// One step of first order, which ends at `until` or sooner. Throws NumericalError.
    void step(double until);
    /// Whether that step would end after this time.
    bool would_pass(double time, double until) const { return !reached(time, state.time + next_step(until).length); }
    /// Calls `look` at a time before the next step's end, which steps of their own lead to. Those leave no trace.
    void look_ahead(double time, const std::function<void()>& look);

    /// What the present tissue implies, on the solutes' grid. Finding it leaves the state alone, and it must be gone
    /// before the next step.
    struct Diagnostics {
        Workspace<Real> memory;
        Solutes<Real> solutes = {};
        View<Real> dilation = {};
        double elastic_energy = 0;  ///< per voxel of the tissue's grid
        Moments moments = {};
    };
    Diagnostics diagnostics();

    const Walls& open() const { return open_; }

    State<Space> state;

private:
    Space& space() { return state.space(); }
    Stopping stopping(int cycles) const;
    Stopping converged() const { return {parameters_.numerics.most_cycles, parameters_.numerics.tolerance}; }
    bool fraction_is_due() const;

    /// It is shortened where the flow proves faster than in the last.
    struct PlannedStep {
        double length;
        double stop;  ///< the next time at which one must end
    };
    PlannedStep next_step(double until) const;
    void step_on_these_blocks(double until);
    void take_step(double until);
    Moments update_solutes(const Solutes<Real>& unknown, const Stopping& effort);
    void update_strain();
    void irradiate(const Sampler<Real>& sample, Input<Real> oxygen_level);
    void begin();
    [[noreturn]] void fail(const std::string& what);

    const Parameters& parameters_;
    const Inputs& inputs_;
    const Constants& c_;
    std::vector<double> events_;
    Walls open_;
    Tissue<Real>& tissue_ = state.tissue;
};

}  // namespace vivace::tumor
