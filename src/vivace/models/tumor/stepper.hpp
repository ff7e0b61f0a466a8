#pragma once

#include "vivace/models/tumor/state.hpp"

namespace vivace::tumor {

enum class Phase;
template <class Real> struct Darcy;
template <class Real> struct Sources;

/// The step that advances the model, on any space. It never holds more than five scratch fields of a uniform grid, or
/// six with T cells: as many as a Cahn-Hilliard solve needs.
template <class Space> class Stepper {
public:
    using Real = typename Space::Real;

    Stepper(const TumorCase& setup, const Context& context);

    /// One step of first order, which ends at `until` or sooner. Throws NumericalError.
    void step(double until);

    /// What the present tissue implies, on the solutes' grid. Finding it leaves the state alone, and it must be gone
    /// before the next step.
    struct Survey {
        Workspace<Real> memory;
        Solutes<Real> solutes = {};
        View<Real> dilation = {};
        double elastic_energy = 0;  ///< per voxel of the tissue's grid
    };
    Survey survey();

    const Walls& open() const { return open_; }

    State<Space> state;

private:
    Space& space() { return state.space(); }
    Stopping stopping(int cycles) const;
    TissueView<Real> coarse_tissue(Workspace<Real>& work, bool with_lymph);
    Darcy<Real> flow();

    void take_step(double until);
    void settle_solutes_and_strain();
    void irradiate(const Sources<Real>& sources);
    void begin();
    double find_flow(const Sources<Real>& sources, double step);
    GridField<Real> migrated(const Stroma& kind, View<Real> density, Solute signal, const Sources<Real>& sources,
                             double step);
    void transport(const Sources<Real>& sources, double step);
    void evaluate_potential(Phase phase, View<Real> potential);
    void relax(Phase phase, double step);
    [[noreturn]] void fail(const std::string& what);

    const TumorCase& setup_;
    const Constants& c_;
    std::vector<double> events_;
    Walls open_{};
    Tissue<Real>& tissue_ = state.tissue;
};

}  // namespace vivace::tumor
