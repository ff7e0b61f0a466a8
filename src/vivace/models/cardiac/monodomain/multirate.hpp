#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/monodomain/macro_step.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// A tissue's voltage, and which of its rows must be stepped.
///
/// Away from a front dV/dt hardly changes, so a row there coasts: it takes the K lazy steps in one macro-step, along a
/// straight line. The other rows are active, and take every step between neighbors that move along their lines. Each
/// row decides for itself at the start of each macro-step, and the active ones then wake those that they will disturb
/// (wake.hpp). Passes go back and forth between two fields and touch only the
/// slices with an active row, so both fields hold the inactive rows' voltage at the end of the macro-step.
///
/// While the whole tissue is at rest, a macro-step is as long as a resting cell goes unevaluated.
template <class Real> class MultirateStepper {
public:
    /// The steps of a macro-step: K, or a divisor of it on a stiff mesh; 1 for no coasting. Collective.
    static int micro_steps(Diffusion<Real>& diffusion, int substeps, const CellNumerics& numerics, double dt,
                           const Communicator& ranks);

    MultirateStepper(Diffusion<Real>& diffusion, int substeps, int micro_steps, const CellNumerics& numerics, double dt,
                     const Communicator& ranks);

    /// If not, every row is always active.
    bool is_on() const { return steps_ > 1; }
    bool macro_step_starts_at(std::int64_t step) const { return is_on() && step % length_ == 0; }

    Buffer<Real>& field() { return field_; }
    Buffer<Real>& scratch() { return scratch_; }
    void swap_fields() { std::swap(field_, scratch_); }
    /// The voltage at the start of `step`, with inactive rows where they are by then. It lasts until the next call.
    Buffer<Real>& voltage_at(std::int64_t step) const;

    /// The stencil for a sub-step of the diffusion of `step`.
    SellMatrixView<Real> matrix(std::int64_t step, int substep) const;
    /// For the voltage after that step, of which `diffusing` says that one pass is missing.
    Sample<Real> sampler(std::int64_t step, bool diffusing) const;

    /// Calls `run(first, end)` on positions that cover the active rows, with the ghosts current if it `reads_ghosts`.
    /// It must write their new voltage to the scratch field, which then becomes the field.
    template <class Run> void pass(bool reads_ghosts, const Run& run) {
        if (!any_active_) return;
        if (reads_ghosts) {
            diffusion_.in_two_parts(field_, bounds_, run);
        } else {
            run(bounds_[0], bounds_[1]), run(bounds_[2], bounds_[3]);
        }
        swap_fields();
    }
    void diffuse(std::int64_t step, int passes);

    /// A macro-step begins with this kernel on all rows, and then with begin_macro_step().
    MacroStep<Real> macro_step(std::int64_t step, View<const Real> ionic_rate, bool all_active);
    void begin_macro_step();
    /// Makes every row active from `step` to the end of its macro-step.
    void activate_all(std::int64_t step);
    /// Makes ready to go on, whatever was restored, copied or edited since the last pass.
    void resume();

    void copy_from(const MultirateStepper& other);
    void list(Archive& archive, std::int64_t step);

    /// Of the rows that a pass touched, over all macro-steps so far of this tissue and its branches.
    double active_share() const {
        return work_->macro_steps == 0
                   ? 1
                   : work_->listed_rows / work_->steps / static_cast<double>(diffusion_.padded_rows());
    }
    double macro_steps_a_step() const { return work_->macro_steps == 0 ? 0 : work_->macro_steps / work_->steps; }

private:
    using Flag = typename ActiveSet<Real>::Flag;
    int steps_left(std::int64_t step) const { return static_cast<int>((length_ - step % length_) % length_); }
    std::size_t interior_slices() const { return (diffusion_.interior_rows() + Slice::rows - 1) / Slice::rows; }
    /// Checkpoints tell the length of the macro-step under way by this.
    std::int32_t macro_step_flag() const;
    void flag_all(int flags);
    ActiveSet<Real> active() const;
    void list_slices();
    void add_buffer_zone();

    Diffusion<Real>& diffusion_;
    const Communicator& ranks_;
    const CellNumerics& numerics_;
    Device device_;
    int steps_, lazy_steps_, resting_steps_, substeps_;
    double dt_;

    mutable Buffer<Real> field_, scratch_, spare_;
    Buffer<Real> relaxation_, inflow_, slope_, jump_correction_, inflow_correction_;
    Buffer<Real> disturbance_, next_disturbance_;  // 0 between macro-steps
    Buffer<std::uint8_t> flags_, slice_is_active_, slice_is_near_;
    Buffer<std::int32_t> slices_, counts_;
    std::array<std::size_t, 4> bounds_;
    int length_ = steps_;                       // of the macro-step under way
    bool any_active_ = true, changing_ = true;  // on any rank
    struct Work {
        double macro_steps = 0, steps = 0, listed_rows = 0;
    };
    std::shared_ptr<Work> work_ = std::make_shared<Work>();
};

}  // namespace vivace::cardiac
