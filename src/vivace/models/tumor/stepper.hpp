#pragma once

#include "vivace/engine/archive.hpp"
#include "vivace/engine/state_array.hpp"
#include "vivace/models/tumor/case.hpp"
#include "vivace/models/tumor/elasticity.hpp"
#include "vivace/models/tumor/solutes.hpp"

namespace vivace::tumor {

enum class Phase;

/// The model's state on the device, and the step that advances it. Defined for float and double.
template <class Real> class Stepper : public Stateful {
public:
    Stepper(const TumorCase& setup, const Context& context);

    /// One step of first order, which ends at `until` or sooner. Throws NumericalError.
    void step(double until);
    void state(Archive& archive) override;
    std::vector<StateArray> arrays();

    /// What the present tissue implies, on the solutes' grid. Finding it leaves the state alone.
    struct Survey {
        Solutes<Real> solutes;
        GridField<Real> dilation;
        double elastic_energy = 0;  ///< per voxel of the tissue's grid
    };
    Survey survey();

    Space<Real>& space() { return space_; }
    Space<Real>& solute_space() { return half_ ? *half_ : space_; }
    /// A field of the solutes' grid, on the tissue's.
    GridField<Real> refined(GridField<Real>& field);
    const Walls& open() const { return open_; }

    Tissue<Real> tissue;
    GridField<Real> pressure;
    double time = 0, last_step = 0;
    std::int64_t steps = 0, last_cycles = 0;
    /// The sum of the tumor's fraction over the voxels, as growth and outflow account for it, and its highest value.
    double ledger = 0, ledger_peak = 0;

private:
    struct Flow;

    void take_step(double until);
    Stopping stopping(int cycles) const;
    Tissue<Real> coarse_tissue();
    Flow grow(double step);
    void irradiate(Input<Real> oxygen_level);
    void find_flow(Flow& flow);
    double migrate(Flow& flow, double step);
    void transport(Flow& flow, double step);
    void evaluate_potential(Phase phase, GridField<Real>& potential);
    void relax(Phase phase, double step);
    [[noreturn]] void fail(const std::string& what);

    const TumorCase& setup_;
    const Constants& c_;
    std::vector<double> events_;
    Walls open_{};
    Space<Real> space_;
    std::optional<Space<Real>> half_;
    Solutes<Real> solutes_;
    std::optional<Elasticity<Real>> elasticity_;
    GridField<Real> tumor_potential_, matrix_potential_, elastic_potential_;
    std::int64_t fractions_given_ = 0;
};

}  // namespace vivace::tumor
