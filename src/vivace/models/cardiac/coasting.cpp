#include "vivace/models/cardiac/coasting.hpp"

#include "vivace/comm/collectives.hpp"

namespace vivace::cardiac {

template <class Real>
Coasting<Real>::Coasting(Diffusion<Real>& diffusion, int substeps, const CellNumerics& numerics, double dt,
                         const Communicator& ranks)
    : diffusion_(diffusion),
      ranks_(ranks),
      numerics_(numerics),
      device_(diffusion.device()),
      steps_(numerics.coasting_tolerance.value_or(0) > 0 ? numerics.lazy_steps.value() : 1),
      resting_steps_(numerics.resting_steps.value_or(steps_)),
      substeps_(substeps),
      dt_(dt),
      field_(diffusion.make_field()),
      scratch_(diffusion.make_field()),
      bounds_{0, diffusion.interior_rows(), diffusion.interior_rows(), diffusion.rows()} {
    if (!is_on()) return;
    const std::size_t rows = diffusion.padded_rows();
    spare_ = diffusion.make_field();
    for (Buffer<Real>* array : {&ease_, &inflow_, &trend_, &pull_}) *array = {device_, rows};
    flags_ = {device_, rows};
    slices_ = {device_, rows / Slice::rows};
    counts_ = {device_, ListBusy::kinds};
    flag_all(Flag::restless);
    for_each(device_, diffusion.rows(),
             FindEase<Real>{diffusion.stencil(), ease_.view(), static_cast<Real>(1.0 * steps_ * substeps)});
}

template <class Real> void Coasting<Real>::flag_all(int flags) {
    flags_.upload(std::vector<std::uint8_t>(diffusion_.rows(), flags | (length_ > steps_ ? Flag::long_leap : 0)));
}

template <class Real> Busy<Real> Coasting<Real>::busy() const {
    return is_on() ? Busy<Real>{slices_.view(), flags_.view(), pull_.view()} : Busy<Real>{};
}

template <class Real> Buffer<Real>& Coasting<Real>::voltage_at(std::int64_t step) const {
    if (steps_left(step) == 0) return field_;
    for_each(device_, diffusion_.rows(),
             StepBack<Real>{busy(), field_.view(), trend_.view(), spare_.view(), static_cast<Real>(steps_left(step))});
    return spare_;
}

template <class Real> Stencil<Real> Coasting<Real>::stencil(std::int64_t step) const {
    Stencil<Real> stencil = diffusion_.stencil();
    stencil.busy = busy();
    if (is_on()) stencil.busy.early = static_cast<Real>(steps_left(step + 1)) / static_cast<Real>(length_ - 1);
    return stencil;
}

template <class Real> Sample<Real> Coasting<Real>::sampler(std::int64_t step, bool diffusing) const {
    // After a pass, the scratch field is what that pass read.
    const Buffer<Real>& from = diffusing && any_busy_ ? scratch_ : field_;
    return {stencil(step), from.view(), {}, {}, diffusing, trend_.view(), static_cast<Real>(steps_left(step + 1))};
}

template <class Real> void Coasting<Real>::diffuse(std::int64_t step, int passes) {
    for (int k = 0; k < passes; ++k) {
        const Diffuse<Real> kernel{stencil(step), field_.view(), scratch_.view()};
        pass(true, [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
    }
}

template <class Real> Leap<Real> Coasting<Real>::leap(std::int64_t step, View<const Real> ionic_rate, bool all_busy) {
    length_ = restless_ || all_busy || step % resting_steps_ != 0 ? steps_ : resting_steps_;
    // A slow rise may be the foot of an upstroke, and is held to the lazy cell's bound. A fall is forgiving.
    const double rise = numerics_.lazy_tolerance / length_;
    return {diffusion_.stencil(),
            field_.view(),
            ionic_rate,
            ease_.view(),
            spare_.view(),
            scratch_.view(),
            inflow_.view(),
            trend_.view(),
            flags_.view(),
            static_cast<Real>(dt_),
            static_cast<Real>(length_),
            static_cast<Real>(substeps_),
            static_cast<Real>(1.0 * steps_ / length_),
            static_cast<Real>(all_busy ? -1 : numerics_.coasting_tolerance.value() * dt_),
            static_cast<Real>(rise),
            static_cast<Real>(5 * rise),
            static_cast<Real>(numerics_.lazy_tolerance / resting_steps_)};
}

template <class Real> void Coasting<Real>::begin_leap() {
    std::swap(field_, spare_);
    list_slices();
    ++work_->leaps, work_->steps += length_;
    work_->listed_rows += length_ * static_cast<double>(bounds_[1] + bounds_[3] - bounds_[2]);
    if (!any_busy_) return;
    const FindPull<Real> kernel{stencil(0), spare_.view(), field_.view(), pull_.view()};
    diffusion_.in_two_parts(field_, bounds_,
                            [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
}

template <class Real> void Coasting<Real>::list_slices() {
    const std::size_t interior = (diffusion_.interior_rows() + Slice::rows - 1) / Slice::rows;
    counts_.zero();
    const auto list = [&](ListBusy::Count part, std::size_t first, std::size_t end) {
        for_each(device_, first, end,
                 ListBusy{flags_.view(), slices_.view() + first, counts_.view(), part, diffusion_.rows()});
    };
    list(ListBusy::interior, 0, interior);
    list(ListBusy::outer, interior, slices_.size());
    const std::vector<std::int32_t> counts = counts_.download();
    bounds_ = {0, static_cast<std::size_t>(counts[ListBusy::interior]), interior, interior + counts[ListBusy::outer]};
    for (std::size_t& bound : bounds_) bound *= Slice::rows;
    const int own =
        counts[ListBusy::interior] + counts[ListBusy::outer] > 0 ? 2 : std::min(counts[ListBusy::restless], 1);
    const int liveliest = std::ranges::max(all_gather(ranks_, own));
    any_busy_ = liveliest == 2, restless_ = liveliest > 0;
}

template <class Real> void Coasting<Real>::wake(std::int64_t step) {
    if (steps_left(step) == 0) return;
    field_.copy_from(voltage_at(step));
    flag_all(Flag::stepping | Flag::restless);
    pull_.zero();
    list_slices();
}

template <class Real> void Coasting<Real>::resume() {
    if (!is_on()) return;
    scratch_.copy_from(field_);
    list_slices();
}

template <class Real> void Coasting<Real>::copy_from(const Coasting& other) {
    field_.copy_from(other.field_);
    if (!is_on()) return;
    length_ = other.length_, work_ = other.work_;
    inflow_.copy_from(other.inflow_);
    trend_.copy_from(other.trend_);
    pull_.copy_from(other.pull_);
    flags_.copy_from(other.flags_);
}

/// "V" is the true voltage, which is all that another case takes over.
template <class Real> void Coasting<Real>::list(Archive& archive, std::int64_t step) {
    archive.array("V", archive.restoring() ? field_ : voltage_at(step));
    if (!is_on() || archive.purpose() == Archive::Purpose::start_from) return;
    archive.array("inflow", inflow_);
    archive.array("trend", trend_);
    archive.array("flags", flags_);
    const std::vector<std::uint8_t> flags = flags_.download(0, diffusion_.rows());
    if (archive.restoring()) length_ = !flags.empty() && (flags[0] & Flag::long_leap) != 0 ? resting_steps_ : steps_;
    archive.array("leaping_voltage", field_);
    // Only a busy row's pull is ever written or read.
    std::vector<Real> pull = pull_.download(0, flags.size());
    for (std::size_t row = 0; row < pull.size(); ++row) pull[row] = (flags[row] & Flag::stepping) != 0 ? pull[row] : 0;
    archive.array("pull", pull);
    if (archive.restoring()) pull_.upload(pull);
}

template class Coasting<float>;
template class Coasting<double>;

}  // namespace vivace::cardiac
