#pragma once

#include "vivace/models/cardiac/monodomain/cell_states.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/monodomain/multirate.hpp"
#include "vivace/models/cardiac/monodomain/sampling.hpp"

namespace vivace::cardiac {

/// The monodomain's steps in one precision. A step advances the cells, and then diffuses their new voltage. Between two
/// pauses a step's diffusion waits to be fused with the next step's cells. The pauses change no bit, since either way
/// the same operations come in the same order.
template <class Real> class Stepper final : public Monodomain {
public:
    Stepper(DiffusionOperator::Matrix<Real> matrix, int substeps, MonodomainProblem problem, const Context& context);
    /// A copy on the same device, which shares all that never changes.
    Stepper(const Stepper& original);

    std::int64_t steps() const override { return step_; }
    VoltageField voltage() const override;
    const BeatMaps& maps() const override { return maps_; }
    VoltageSamples advance(double until) override;
    std::vector<double> cell_states(const IonicModel& model, std::size_t state) const override {
        return cells_.download(model, state);
    }
    std::vector<float> calcium() const override { return cells_.calcium(); }
    std::vector<StateArray> arrays() const override;
    Work work() const override;
    void state(Archive& archive) override;

    // For branch.hpp:

    void set_pulses(std::size_t stimulus, const Pulses& pulses) { stimuli_.at(stimulus) = pulses; }
    void restart_count(int beats) { maps_.restart_count(beats); }
    /// Like state(), under another table's name. The step is the caller's to keep.
    void list(Archive& archive, const std::string& table, std::int64_t step);

    // advance() is resume(), then step_cells() for each step, and pause(). Branches take these side by side.

    Diffusion<Real>& diffusion() const { return common_->diffusion; }
    MultirateStepper<Real>& multirate() { return voltage_; }
    int substeps() const { return common_->substeps; }
    /// As many as take about a second, for so many tissues together.
    std::int64_t steps_toward(double until, std::size_t tissues) const;

    void resume();
    /// One step of the cells, after what is left of the last step's diffusion. If it returns true a macro-step begins,
    /// and the caller must run macro_step() on all rows and then call multirate().begin_macro_step().
    bool step_cells();
    MacroStep<Real> macro_step();
    /// Says that the caller has taken this step's diffusion.
    void mark_diffused() { diffusing_ = false; }
    void pause();

private:
    /// What copies share.
    struct Common {
        Context context;
        Diffusion<Real> diffusion;
        int substeps;
        MonodomainProblem problem;
        int micro_steps =
            MultirateStepper<Real>::micro_steps(diffusion, substeps, problem.numerics, problem.dt, context.ranks);
        /// Of a state's array. An odd count of slices spreads the arrays over the cache's sets.
        std::size_t stride = diffusion.rows().padded_size() | Slice::rows;
        std::vector<std::uint64_t> ids = {};
    };

    explicit Stepper(const std::shared_ptr<Common>& common);
    Stepper(std::shared_ptr<Common> common, CellStates<Real> cells, BeatMaps maps);

    int phase() const { return step_ == 0 ? 0 : static_cast<int>((step_ - 1) % resting_steps_) + 1; }
    bool stimulating() const { return std::ranges::find(acting_, true) != acting_.end(); }
    bool set_stimuli(std::int64_t step, bool always);
    LazyStep<Real> lazy_step(bool diffusing, bool all_due);
    void finish_diffusion();
    void check_for_failure() const;
    std::string explain_failure(std::size_t row) const;
    void list_ages(Archive& archive);

    std::shared_ptr<Common> common_;
    const MonodomainProblem& problem_;
    const Communicator& ranks_;
    Device device_;
    int lazy_steps_, resting_steps_;
    std::size_t rows_;

    std::int64_t step_ = 0;
    std::int64_t changed_at_ = -1;  // the step of the last [[change]], if any
    std::vector<Pulses> stimuli_;
    MultirateStepper<Real> voltage_;
    bool diffusing_ = false;  // whether the last step's diffusion is still to come
    CellStates<Real> cells_;
    Buffer<Real> last_voltage_, held_rate_, rate_trend_;
    Buffer<std::int8_t> last_phase_;
    BeatMaps maps_;

    Buffer<std::uint64_t> first_failure_;
    std::vector<bool> acting_;
    Sampling<Real> samples_;
};

using AnyStepper = std::variant<std::unique_ptr<Stepper<float>>, std::unique_ptr<Stepper<double>>>;

/// In the operator's precision. Collective.
AnyStepper make_stepper(const DiffusionOperator& diffusion, MonodomainProblem problem, const Context& context);

}  // namespace vivace::cardiac
