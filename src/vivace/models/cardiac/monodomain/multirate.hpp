#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/monodomain/macro_step.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/monodomain/sample_kernel.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// A tissue's voltage, under a multirate scheme with two rates.
///
/// As in the "slowest first" methods of Gear and Wells (1984), the slow rows take a long step first, and the fast ones
/// then take short steps between neighbors that are interpolated. The rest is our own: the slow rows' relaxed inflow,
/// which makes their long step stable though it is explicit, and the rules that part the rows.
///
/// A macro-step has L steps of dt, each with n sub-steps of diffusion by the weights w (see SellMatrixView). At its
/// start every row works out, in mV for a step,
///
///     d = n sum_j w_ij (V_j - V_i)      the true inflow by diffusion
///     q <- q + a (d - q)                the relaxed inflow, with a = min(1, 1.8 / (L n sum_j |w_ij| + 1))
///     s = dt r + q                      the slope, with the mean r of the cell's rate (see LazyStep)
///
/// An *inactive* row goes to V + L s at once, along a straight line. A row is *active*, and takes every step, if
///
/// - s differs from that of the macro-step before by more than coasting_tolerance x dt, or is steep;
/// - its inflow lags so far that the voltage is held back by more than 0.2 mV, which is |q| L (1/a - 1);
/// - an active row's disturbance will reach it within the macro-step (buffer_zone.hpp); or
/// - a stimulus acts anywhere, or the case has just changed.
///
/// Each row decides for itself, so no partition changes a bit. Charge is conserved only approximately.
///
/// Passes go back and forth between two fields and touch only the slices with an active row, so both fields hold the
/// inactive rows' voltage at the end of the macro-step. While the whole tissue is at rest, a macro-step is as long as a
/// resting cell goes unevaluated.
template <class Real> class MultirateStepper {
public:
    /// The steps of a macro-step: a divisor of the lazy steps that lasts about 0.4 ms, or less on a stiff mesh; 1
    /// for a single rate. Collective.
    static int micro_steps(Diffusion<Real>& diffusion, int substeps, const CellNumerics& numerics, double dt,
                           const Communicator& ranks);

    MultirateStepper(Diffusion<Real>& diffusion, int substeps, int micro_steps, const CellNumerics& numerics, double dt,
                     const Communicator& ranks);

    /// If not, every row is always active.
    bool is_on() const { return steps_ > 1; }
    bool macro_step_starts_at(std::int64_t step) const { return is_on() && step % length_ == 0; }

    Buffer<Real>& field() { return field_; }
    Buffer<Real>& scratch() const { return scratch_; }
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
            run(bounds_[0], bounds_[1]);
            run(bounds_[2], bounds_[3]);
        }
        swap_fields();
    }
    void diffuse(std::int64_t step, int passes);

    /// A macro-step begins with this kernel on all rows, and then with begin_macro_step().
    MacroStep<Real> macro_step(std::int64_t step, const IonicRate<Real>& ionic_rate, bool all_active);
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
                   : work_->listed_rows / work_->steps / static_cast<double>(diffusion_.rows().padded_size());
    }
    double macro_steps_a_step() const { return work_->macro_steps == 0 ? 0 : work_->macro_steps / work_->steps; }

private:
    using Flag = typename ActiveSet<Real>::Flag;
    int steps_left(std::int64_t step) const { return static_cast<int>((length_ - step % length_) % length_); }
    std::size_t interior_slices() const { return (diffusion_.rows().interior + Slice::rows - 1) / Slice::rows; }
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
