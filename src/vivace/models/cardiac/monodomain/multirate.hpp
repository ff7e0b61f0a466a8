#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/monodomain/macro_step.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// A tissue's voltage, and which of its rows must be stepped.
///
/// Away from a front dV/dt hardly changes, so a row there coasts: it takes the K lazy steps in one leap, along a
/// straight line. The other rows are busy, and take every step between neighbors that move along their lines. Each
/// row decides for itself at the start of each leap, and the busy ones then wake those that they will disturb
/// (wake.hpp). Passes go back and forth between two fields and touch only the
/// slices with a busy row, so both fields hold the coasting rows' voltage at the end of the leap.
///
/// While the whole tissue is at rest, a leap is as long as a resting cell goes unevaluated.
template <class Real> class Coasting {
public:
    /// The steps of a leap: K, or a divisor of it on a stiff mesh; 1 for no coasting. Collective.
    static int leap_steps(Diffusion<Real>& diffusion, int substeps, const CellNumerics& numerics, double dt,
                          const Communicator& ranks);

    Coasting(Diffusion<Real>& diffusion, int substeps, int leap_steps, const CellNumerics& numerics, double dt,
             const Communicator& ranks);

    /// If not, every row is always busy.
    bool is_on() const { return steps_ > 1; }
    bool leap_starts_at(std::int64_t step) const { return is_on() && step % length_ == 0; }

    Buffer<Real>& field() { return field_; }
    Buffer<Real>& scratch() { return scratch_; }
    void swap_fields() { std::swap(field_, scratch_); }
    /// The voltage at the start of `step`, with coasting rows where they are by then. It lasts until the next call.
    Buffer<Real>& voltage_at(std::int64_t step) const;

    /// The stencil for a sub-step of the diffusion of `step`.
    Stencil<Real> stencil(std::int64_t step, int substep) const;
    /// For the voltage after that step, of which `diffusing` says that one pass is missing.
    Sample<Real> sampler(std::int64_t step, bool diffusing) const;

    /// Calls `run(first, end)` on positions that cover the busy rows, with the ghosts current if it `reads_ghosts`.
    /// It must write their new voltage to the scratch field, which then becomes the field.
    template <class Run> void pass(bool reads_ghosts, const Run& run) {
        if (!any_busy_) return;
        if (reads_ghosts) {
            diffusion_.in_two_parts(field_, bounds_, run);
        } else {
            run(bounds_[0], bounds_[1]), run(bounds_[2], bounds_[3]);
        }
        swap_fields();
    }
    void diffuse(std::int64_t step, int passes);

    /// A leap begins with this kernel on all rows, and then with begin_leap().
    Leap<Real> leap(std::int64_t step, View<const Real> ionic_rate, bool all_busy);
    void begin_leap();
    /// Makes every row busy from `step` to the end of its leap.
    void wake(std::int64_t step);
    /// Makes ready to go on, whatever was restored, copied or edited since the last pass.
    void resume();

    void copy_from(const Coasting& other);
    void list(Archive& archive, std::int64_t step);

    /// Of the rows that a pass touched, over all leaps so far of this tissue and its branches.
    double busy_share() const {
        return work_->leaps == 0 ? 1
                                 : work_->listed_rows / work_->steps / static_cast<double>(diffusion_.padded_rows());
    }
    double leaps_a_step() const { return work_->leaps == 0 ? 0 : work_->leaps / work_->steps; }

private:
    using Flag = typename Busy<Real>::Flag;
    int steps_left(std::int64_t step) const { return static_cast<int>((length_ - step % length_) % length_); }
    std::size_t interior_slices() const { return (diffusion_.interior_rows() + Slice::rows - 1) / Slice::rows; }
    /// Checkpoints tell the length of the leap under way by this.
    std::int32_t leap_flag() const;
    void flag_all(int flags);
    Busy<Real> busy() const;
    void list_slices();
    void wake_neighborhoods();

    Diffusion<Real>& diffusion_;
    const Communicator& ranks_;
    const CellNumerics& numerics_;
    Device device_;
    int steps_, lazy_steps_, resting_steps_, substeps_;
    double dt_;

    mutable Buffer<Real> field_, scratch_, spare_;
    Buffer<Real> ease_, inflow_, trend_, pull_, inflow_pull_;
    Buffer<Real> urgency_, next_urgency_;  // 0 between leaps
    Buffer<std::uint8_t> flags_, slice_is_busy_, slice_is_near_;
    Buffer<std::int32_t> slices_, counts_;
    std::array<std::size_t, 4> bounds_;
    int length_ = steps_;                     // of the leap under way
    bool any_busy_ = true, restless_ = true;  // on any rank
    struct Work {
        double leaps = 0, steps = 0, listed_rows = 0;
    };
    std::shared_ptr<Work> work_ = std::make_shared<Work>();
};

}  // namespace vivace::cardiac
