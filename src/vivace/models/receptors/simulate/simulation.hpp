#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/receptors/dynamics/ensemble.hpp"
#include "vivace/models/receptors/output/count_history.hpp"
#include "vivace/models/receptors/output/trajectory.hpp"
#include "vivace/models/receptors/simulate/inputs.hpp"

namespace vivace::receptors {

/// A case's replicas in time, spread over the ranks.
class BrownianSimulation final : public Simulation {
public:
    /// The parameters and the inputs must outlive it.
    BrownianSimulation(const SimulateParameters& parameters, const SimulateInputs& inputs, std::uint64_t seed,
                       const Context& context);

    double time() const override { return static_cast<double>(steps()) * inputs_.method.step; }
    std::int64_t steps() const override { return clock_ - first_step_; }
    void advance(double until) override;
    Row observe() override;
    std::vector<StateArray> arrays() override;
    void record(std::size_t output, ResultsFolder* folder) override;
    std::size_t own_frames(std::size_t /*outputs*/) const override { return trajectory_.frames(); }
    void assemble(ResultsFolder& folder) override { trajectory_.assemble(folder); }
    void conclude(Outcome& outcome, const History& history) override;
    void state(Archive& archive) override;

    const StepCounters& tally() const { return tally_; }  ///< of all ranks
    /// This rank's replicas, from first_replica() up to end_replica().
    int first_replica() const { return parameters_.first_replica(context_.ranks.rank(), context_.ranks.size()); }
    int end_replica() const { return parameters_.first_replica(context_.ranks.rank() + 1, context_.ranks.size()); }
    std::vector<Pose> poses(int replica) const { return ensemble_->poses(replica - first_replica()); }

private:
    const SimulateParameters& parameters_;
    const SimulateInputs& inputs_;
    std::uint64_t seed_;
    Context context_;
    std::unique_ptr<Ensemble> ensemble_;
    CountHistory record_;
    Trajectory trajectory_;
    StepCounters tally_;
    // The clock keys the random numbers, so it runs on in a case that starts from another's state.
    std::int64_t clock_ = 0, first_step_ = 0;
    std::int64_t spans_per_pause_ = 1;
};

}  // namespace vivace::receptors
