#pragma once

#include "vivace/engine/simulation.hpp"
#include "vivace/models/cardiac/probes.hpp"
#include "vivace/models/cardiac/tissue_case.hpp"

namespace vivace::cardiac {

/// The times of one beat at every unknown, in ms; -1 where there is none.
struct BeatTimes {
    std::vector<double> activation, repolarization, duration;
};

class TissueSimulation final : public Simulation {
public:
    /// The case must be prepared, and outlive this.
    TissueSimulation(const TissueCase& parameters, const Context& context);

    double time() const override { return static_cast<double>(steps()) * case_.time.step; }
    std::int64_t steps() const override { return solver_->steps(); }
    void advance(double until) override;
    Row observe() override;
    std::vector<Field> fields(const std::vector<std::string>& names) override;
    Geometry geometry() const override { return &case_.tissue().mesh(); }
    std::vector<StateArray> arrays() override { return solver_->arrays(); }
    void state(Archive& archive) override;
    void conclude(Outcome& outcome, const History& history) override;

    void forget_tissue() { solver_->forget_tissue(case_.ecg.has_value()); }

    const Monodomain& solver() const { return *solver_; }
    const Safeguards& safeguards() const { return safeguards_; }
    const Probes& probes() const { return probes_; }
    const Ecg::Recording& recording() const { return recording_; }
    /// A kept beat, counted from 1, or the latest, which is 0. On the root. Collective.
    BeatTimes beat(int which) const;

private:
    /// A value for every unknown on the root, from one for each row on each rank.
    template <class T> std::vector<T> collected(const std::vector<T>& rows) const;

    const TissueCase& case_;
    Context context_;
    Probes probes_;
    Ecg::Recording recording_;
    Safeguards safeguards_;
    std::unique_ptr<Monodomain> solver_;
    std::vector<std::int32_t> all_unknowns_;  // on the root: those of all ranks' rows
};

}  // namespace vivace::cardiac
