#include "vivace/models/cardiac/monodomain/multirate.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {
namespace {

/// In ms. The foot of a wave grows as exp(c^2 t / D), and so doubles in about this time. It piles up disturbance at the
/// edge of the active rows, and so reaches further.
constexpr double foot_doubling_time = 0.2;
/// In mV, by which an inactive row's voltage may lag. Where unlike cells are coupled it shifts their repolarization.
constexpr double greatest_lag_error = 0.2;
/// In ms, while anything moves.
constexpr double longest_macro_step = 0.4;
/// In ms. The coasting tolerance times this is how far a row at rest may drift in a long macro-step.
constexpr double drift_time = 1;
/// An inactive row's voltage may rise this many times as fast as the coasting tolerance, and fall five times as fast
/// again: a slow rise may be the foot of an upstroke, while a fall is forgiving.
constexpr double steepest_rise = 5;

}  // namespace

/// An inactive row's inflow lags by L (1/a - 1) in a macro-step of L ms. That grows as L^2 D/h^2, and on a stiff
/// mesh would keep most rows active. A lone sliver should not shorten the macro-steps of all, so the stiffness that
/// counts is smoothed over some diffusion time.
template <class Real>
int MultirateStepper<Real>::micro_steps(Diffusion<Real>& diffusion, int substeps, const CellNumerics& numerics,
                                        double dt, const Communicator& ranks) {
    constexpr double longest_lag = 1.2;     // ms
    constexpr double smoothing_time = 0.5;  // ms
    const int lazy_steps = numerics.lazy_steps.value();
    if (numerics.coasting_tolerance.value_or(0) == 0 || lazy_steps == 1) return 1;
    int longest = lazy_steps;
    while (longest > 1 && (lazy_steps % longest != 0 || (longest > 2 && longest * dt > 1.25 * longest_macro_step)))
        --longest;
    if (longest == 1) return 1;

    Buffer<Real> sums = diffusion.make_field();
    Buffer<Real> scratch = diffusion.make_field();
    for_each(diffusion.device(), diffusion.rows().size(),
             SumWeights<Real>{.matrix = diffusion.view(), .sums = sums.view()});
    const auto longest_for_sums = [&] {
        const double largest =
            std::ranges::max(all_gather(ranks, std::ranges::max(sums.download(0, diffusion.rows().size()))));
        int steps = longest;
        for (int shorter = steps - 1; shorter > 1; --shorter) {
            const double lag = steps * dt * (1 / relaxation_for(largest * steps * substeps) - 1);
            if (lag > longest_lag && lazy_steps % shorter == 0) steps = shorter;
        }
        return steps;
    };
    if (longest_for_sums() == longest) return longest;
    for (std::int64_t step = 0; step < step_at(smoothing_time, dt); ++step) diffusion.step(sums, scratch, substeps);
    return longest_for_sums();
}

template <class Real>
MultirateStepper<Real>::MultirateStepper(Diffusion<Real>& diffusion, int substeps, int micro_steps,
                                         const CellNumerics& numerics, double dt, const Communicator& ranks)
    : diffusion_(diffusion),
      ranks_(ranks),
      numerics_(numerics),
      device_(diffusion.device()),
      steps_(micro_steps),
      lazy_steps_(numerics.lazy_steps.value()),
      resting_steps_(numerics.resting_steps.value_or(lazy_steps_)),
      substeps_(substeps),
      dt_(dt),
      field_(diffusion.make_field()),
      scratch_(diffusion.make_field()),
      bounds_{0, diffusion.rows().interior, diffusion.rows().interior, diffusion.rows().size()} {
    if (!is_on()) return;
    const std::size_t rows = diffusion.rows().padded_size();
    for (Buffer<Real>* field : {&spare_, &inflow_, &disturbance_, &next_disturbance_}) *field = diffusion.make_field();
    for (Buffer<Real>* array : {&relaxation_, &slope_, &jump_correction_, &inflow_correction_})
        *array = {device_, rows};
    flags_ = {device_, rows};
    slices_ = {device_, rows / Slice::rows};
    slice_is_active_ = {device_, slices_.size()};
    slice_is_near_ = {device_, slices_.size()};
    counts_ = {device_, ListActiveSlices::kinds};
    flag_all(Flag::changing);
    for_each(device_, diffusion.rows().size(),
             SumWeights<Real>{.matrix = diffusion.view(), .sums = relaxation_.view()});
    for_each(
        device_, diffusion.rows().size(),
        FindRelaxation<Real>{.relaxation = relaxation_.view(), .passes = static_cast<Real>(1.0 * steps_ * substeps)});
}

template <class Real> std::int32_t MultirateStepper<Real>::macro_step_flag() const {
    if (length_ == lazy_steps_) return 0;
    return length_ > lazy_steps_ ? Flag::long_macro_step : Flag::short_macro_step;
}

template <class Real> void MultirateStepper<Real>::flag_all(int flags) {
    flags_.upload(std::vector<std::uint8_t>(diffusion_.rows().size(), flags | macro_step_flag()));
}

template <class Real> ActiveSet<Real> MultirateStepper<Real>::active() const {
    return is_on() ? ActiveSet<Real>{.slices = slices_.view(),
                                     .flags = flags_.view(),
                                     .jump_correction = jump_correction_.view(),
                                     .inflow_correction = inflow_correction_.view()}
                   : ActiveSet<Real>{};
}

template <class Real> Buffer<Real>& MultirateStepper<Real>::voltage_at(std::int64_t step) const {
    if (steps_left(step) == 0) return field_;
    for_each(device_, diffusion_.rows().size(),
             InterpolateVoltage<Real>{.active = active(),
                                      .from = field_.view(),
                                      .slope = slope_.view(),
                                      .to = spare_.view(),
                                      .steps = static_cast<Real>(steps_left(step))});
    return spare_;
}

template <class Real> SellMatrixView<Real> MultirateStepper<Real>::matrix(std::int64_t step, int substep) const {
    SellMatrixView<Real> matrix = diffusion_.view();
    matrix.active = active();
    if (!is_on()) return matrix;
    const double pending_jump = steps_left(step + 1) / (length_ - 1.0);
    matrix.active.pending_jump = static_cast<Real>(pending_jump);
    matrix.active.pending_inflow = static_cast<Real>(1 - 1.0 * substep / substeps_ - pending_jump);
    return matrix;
}

template <class Real> Sample<Real> MultirateStepper<Real>::sampler(std::int64_t step, bool diffusing) const {
    // After a pass, the scratch field is what that pass read.
    const Buffer<Real>& from = diffusing && any_active_ ? scratch_ : field_;
    return {.matrix = matrix(step, substeps_ - 1),
            .from = from.view(),
            .diffusing = diffusing,
            .slope = slope_.view(),
            .steps_ahead = static_cast<Real>(steps_left(step + 1))};
}

template <class Real> void MultirateStepper<Real>::diffuse(std::int64_t step, int passes) {
    for (int k = 0; k < passes; ++k) {
        const Diffuse<Real> kernel{.matrix = matrix(step, k), .from = field_.view(), .to = scratch_.view()};
        pass(true, [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
    }
}

template <class Real>
MacroStep<Real> MultirateStepper<Real>::macro_step(std::int64_t step, const IonicRate<Real>& ionic_rate,
                                                   bool all_active) {
    const int last_length = length_;
    length_ = changing_ || all_active || step % resting_steps_ != 0 ? steps_ : resting_steps_;
    const double tolerance = numerics_.coasting_tolerance.value() * dt_;
    const double drift = numerics_.coasting_tolerance.value() * drift_time;
    const double rise = length_ > steps_ ? drift / length_ : steepest_rise * tolerance;
    return {
        .matrix = diffusion_.view(),
        .from = field_.view(),
        .relaxation = relaxation_.view(),
        .rate = ionic_rate,
        .to = spare_.view(),
        .to_as_well = scratch_.view(),
        .inflow = inflow_.view(),
        .slope = slope_.view(),
        .disturbance = disturbance_.view(),
        .flags = flags_.view(),
        .macro_step_flag = macro_step_flag(),
        .dt = static_cast<Real>(dt_),
        .steps = static_cast<Real>(length_),
        .substeps = static_cast<Real>(substeps_),
        // Over the long macro-steps of a tissue at rest the trend could ring.
        .lead = static_cast<Real>(length_ > steps_ ? 0 : 0.5 * (length_ - 1)),
        .per_last_step = static_cast<Real>(1.0 / last_length),
        .relaxation_scale = static_cast<Real>(1.0 * steps_ / length_),
        .tolerance = static_cast<Real>(all_active ? -1 : tolerance),
        .steepest_rise = static_cast<Real>(rise),
        .steepest_fall = static_cast<Real>(5 * rise),
        .steepest_rest = static_cast<Real>(drift / resting_steps_),
        .greatest_lag_error = static_cast<Real>(greatest_lag_error / steps_),
        .per_departure = static_cast<Real>(std::max(2.0, std::exp2(steps_ * dt_ / foot_doubling_time)) / tolerance)};
}

template <class Real> void MultirateStepper<Real>::begin_macro_step() {
    std::swap(field_, spare_);
    if (!any_active_) list_slices();  // otherwise some row is most likely active again
    if (any_active_) add_buffer_zone();
    ++work_->macro_steps;
    work_->steps += length_;
    work_->listed_rows += length_ * static_cast<double>(bounds_[1] + bounds_[3] - bounds_[2]);
    if (!any_active_) return;
    const FindInterfaceCorrection<Real> kernel{.matrix = matrix(0, 0),
                                               .before = spare_.view(),
                                               .after = field_.view(),
                                               .inflow = inflow_.view(),
                                               .jump_correction = jump_correction_.view(),
                                               .inflow_correction = inflow_correction_.view()};
    diffusion_.update_ghosts(inflow_);
    diffusion_.in_two_parts(field_, bounds_,
                            [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
}

template <class Real> void MultirateStepper<Real>::add_buffer_zone() {
    const double passes = 1.0 * length_ * substeps_;
    // Enough to cover a decay length, which is about as far as a wave moves in a macro-step.
    const auto sweeps = static_cast<int>(std::ceil(std::sqrt(passes * diffusion_.matrix().largest_weight())));
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for_each(device_, slices_.size(),
                 MarkActiveSlices{
                     .flags = flags_.view(), .is_active = slice_is_active_.view(), .rows = diffusion_.rows().size()});
        for_each(device_, slices_.size(),
                 MarkNearSlices{.graph = diffusion_.matrix().slice_graph(),
                                .is_active = slice_is_active_.view(),
                                .is_near = slice_is_near_.view(),
                                .interior_slices = interior_slices()});
        SpreadDisturbance<Real> kernel{.matrix = diffusion_.view(),
                                       .is_near = slice_is_near_.view(),
                                       .from = disturbance_.view(),
                                       .to = next_disturbance_.view(),
                                       .flags = flags_.view(),
                                       .start_voltage = spare_.view(),
                                       .voltage = field_.view(),
                                       .inflow = inflow_.view(),
                                       .passes = static_cast<Real>(passes),
                                       .rows = diffusion_.rows().size()};
        diffusion_.in_two_parts(disturbance_, {0, interior_slices(), interior_slices(), slices_.size()},
                                [&](std::size_t first, std::size_t end) {
                                    kernel.first_slice = first;
                                    kernel.end_slice = end;
                                    for_each(device_, kernel.launched_slices() * Slice::rows, kernel);
                                });
        std::swap(disturbance_, next_disturbance_);
    }
    disturbance_.zero();
    next_disturbance_.zero();
    list_slices();
}

template <class Real> void MultirateStepper<Real>::list_slices() {
    const std::size_t interior = interior_slices();
    counts_.zero();
    const auto list = [&](ListActiveSlices::Count part, std::size_t first, std::size_t end) {
        for_each(device_, first, end,
                 ListActiveSlices{.flags = flags_.view(),
                                  .slices = slices_.view() + first,
                                  .counts = counts_.view(),
                                  .part = part,
                                  .rows = diffusion_.rows().size()});
    };
    list(ListActiveSlices::interior, 0, interior);
    list(ListActiveSlices::outer, interior, slices_.size());
    const std::vector<std::int32_t> counts = counts_.download();
    bounds_ = {0, static_cast<std::size_t>(counts[ListActiveSlices::interior]), interior,
               interior + counts[ListActiveSlices::outer]};
    for (std::size_t& bound : bounds_) bound *= Slice::rows;
    // 2 if this rank has an active row, and else 1 if it has one that is not at rest.
    const int own = counts[ListActiveSlices::interior] + counts[ListActiveSlices::outer] > 0
                        ? 2
                        : std::min(counts[ListActiveSlices::changing], 1);
    const int highest = std::ranges::max(all_gather(ranks_, own));
    any_active_ = highest == 2;
    changing_ = highest > 0;
}

template <class Real> void MultirateStepper<Real>::activate_all(std::int64_t step) {
    if (steps_left(step) == 0) return;
    field_.copy_from(voltage_at(step));
    flag_all(Flag::stepping | Flag::changing);
    jump_correction_.zero();
    inflow_correction_.zero();
    list_slices();
}

template <class Real> void MultirateStepper<Real>::resume() {
    if (!is_on()) return;
    scratch_.copy_from(field_);
    list_slices();
}

template <class Real> void MultirateStepper<Real>::copy_from(const MultirateStepper& other) {
    field_.copy_from(other.field_);
    if (!is_on()) return;
    length_ = other.length_;
    work_ = other.work_;
    inflow_.copy_from(other.inflow_);
    slope_.copy_from(other.slope_);
    jump_correction_.copy_from(other.jump_correction_);
    inflow_correction_.copy_from(other.inflow_correction_);
    flags_.copy_from(other.flags_);
}

/// "V" is the true voltage, which is all that another case takes over.
template <class Real> void MultirateStepper<Real>::list(Archive& archive, std::int64_t step) {
    archive.array("V", archive.restoring() ? field_ : voltage_at(step));
    if (!is_on() || archive.purpose() == Archive::Purpose::start_from) return;
    if (archive.purpose() == Archive::Purpose::change) {
        // The straight lines were drawn under other values, and the macro-steps may now be shorter.
        inflow_.copy_from(field_);
        return flag_all(Flag::stepping | Flag::changing);
    }
    archive.array("inflow", inflow_);
    archive.array("trend", slope_);
    archive.array("flags", flags_);
    const std::vector<std::uint8_t> flags = flags_.download(0, diffusion_.rows().size());
    if (archive.restoring() && !flags.empty()) {
        const auto has = [&](Flag flag) { return (flags[0] & flag) != 0; };
        length_ = has(Flag::long_macro_step) ? resting_steps_ : has(Flag::short_macro_step) ? steps_ : lazy_steps_;
    }
    archive.array("leaping_voltage", field_);
    const auto list_corrections = [&](const std::string& name, Buffer<Real>& buffer) {
        std::vector<Real> corrections = buffer.download(0, flags.size());
        for (std::size_t row = 0; row < corrections.size(); ++row) {
            if ((flags[row] & Flag::stepping) == 0)
                corrections[row] = 0;  // only an active row's is ever written or read
        }
        archive.array(name, corrections);
        if (archive.restoring()) buffer.upload(corrections);
    };
    list_corrections("pull", jump_correction_);
    if (archive.has_array("inflow_pull")) list_corrections("inflow_pull", inflow_correction_);
}

template class MultirateStepper<float>;
template class MultirateStepper<double>;

}  // namespace vivace::cardiac
