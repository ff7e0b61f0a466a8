#include "vivace/models/cardiac/monodomain/stepper.hpp"

#include <limits>
#include <utility>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/device/host_loops.hpp"

namespace vivace::cardiac {
namespace {

constexpr std::uint64_t no_failure = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t longest_stretch = 4096;  // steps between pauses

/// From -1/2 to 1/2. The multiples of the golden ratio spread evenly, and so does every k-th of them.
float dither_at(std::int64_t step) {
    return static_cast<float>(static_cast<std::uint64_t>(step) * 0x9e3779b97f4a7c15 >> 40) * 0x1p-24F - 0.5F;
}

/// A cell that is not evaluated at this step waits for one that a longer interval divides. This is the steepest change
/// of dV/dt in a step that bends its voltage by no more than `error` in that interval.
double due_trend(std::int64_t step, double error, double dt) {
    constexpr std::array intervals{1, 2, 5, 10, 20, 40, 100};
    std::size_t longer = intervals.size() - 1;
    while (step % intervals.at(longer - 1) != 0) --longer;
    return 2 * error / (square(intervals.at(longer)) * dt);
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(std::shared_ptr<Common> common, CellStates<Real> cells, BeatMaps maps)
    : common_(std::move(common)),
      problem_(common_->problem),
      ranks_(common_->context.ranks),
      device_(common_->context.device),
      lazy_steps_(problem_.numerics.lazy_steps.value()),
      resting_steps_(problem_.numerics.resting_steps.value_or(lazy_steps_)),
      rows_(diffusion().rows().size()),
      stimuli_(problem_.stimuli),
      voltage_(diffusion(), substeps(), common_->micro_steps, problem_.numerics, problem_.dt, ranks_),
      cells_(std::move(cells)),
      last_voltage_(device_, common_->stride),
      held_rate_(device_, common_->stride),
      rate_trend_(device_, resting_steps_ > 1 ? common_->stride : 0),
      last_phase_(device_, common_->stride),
      maps_(std::move(maps)),
      first_failure_(device_, std::vector{no_failure}),
      samples_(diffusion(), problem_.sampled, longest_stretch + 1, ranks_) {}

template <class Real>
Stepper<Real>::Stepper(const std::shared_ptr<Common>& common)
    : Stepper(common, CellStates<Real>(common->problem, common->diffusion, common->stride),
              BeatMaps(common->context.device, common->diffusion.rows().size(), common->stride,
                       common->problem.kept_beats)) {}

template <class Real>
Stepper<Real>::Stepper(DiffusionOperator::Matrix<Real> matrix, int substeps, MonodomainProblem problem,
                       const Context& context)
    : Stepper(std::make_shared<Common>(Common{.context = context,
                                              .diffusion = {std::move(matrix), context},
                                              .substeps = substeps,
                                              .problem = std::move(problem)})) {
    const std::vector<std::uint16_t> cell_class = std::exchange(common_->problem.cell_class, {});
    const std::span<const std::int32_t> ids = std::exchange(common_->problem.ids, {});
    common_->problem.parameter_maps = {};
    common_->ids = tabulate(device_, rows_, [&](std::size_t row) -> std::uint64_t {
        const std::int32_t unknown = diffusion().rows().unknowns[row];
        return ids.empty() ? unknown : ids[unknown];
    });
    const std::vector<Real> rest = diffusion().template for_rows<Real>(
        [&](std::int32_t unknown) { return problem_.classes[cell_class[unknown]].initial.voltage; });
    voltage_.field().upload(rest);
    last_voltage_.upload(rest);
}

template <class Real>
Stepper<Real>::Stepper(const Stepper& original) : Stepper(original.common_, original.cells_, original.maps_) {
    step_ = original.step_;
    changed_at_ = original.changed_at_;
    stimuli_ = original.stimuli_;
    voltage_.copy_from(original.voltage_);
    last_voltage_.copy_from(original.last_voltage_);
    held_rate_.copy_from(original.held_rate_);
    rate_trend_.copy_from(original.rate_trend_);
    last_phase_.copy_from(original.last_phase_);
}

template <class Real> VoltageSamples Stepper<Real>::advance(double until) {
    resume();
    for (std::int64_t left = steps_toward(until, 1); left > 0; --left) {
        if (!step_cells()) continue;
        diffusion().sweep(voltage_.field(), macro_step());
        voltage_.begin_macro_step();
    }
    pause();
    return samples_.collect();
}

template <class Real> std::int64_t Stepper<Real>::steps_toward(double until, std::size_t tissues) const {
    const double updates_a_second = device_.is_gpu() ? 5e9 : 2e7;
    const double updates_a_step = static_cast<double>(rows_ * tissues) * substeps();
    const auto affordable =
        std::clamp<std::int64_t>(std::llround(updates_a_second / updates_a_step), 10, longest_stretch);
    return std::ranges::min(
        all_gather(ranks_, std::clamp<std::int64_t>(step_at(until, problem_.dt) - step_, 1, affordable)));
}

template <class Real> void Stepper<Real>::resume() {
    set_stimuli(step_ - 1, true);
    voltage_.resume();
    samples_.clear();
}

template <class Real> bool Stepper<Real>::step_cells() {
    const bool switched = set_stimuli(step_, step_ == changed_at_);  // then no held rate is valid
    const bool begins_macro_step = voltage_.macro_step_starts_at(step_);
    if (begins_macro_step || (switched && voltage_.is_on())) finish_diffusion();
    const bool fused = std::exchange(diffusing_, true);
    if (fused) {
        voltage_.diffuse(step_ - 1, substeps() - 1);
    } else {
        samples_.take(voltage_.sampler(step_ - 1, false));
    }
    if (switched) voltage_.activate_all(step_);

    LazyStep<Real> step = lazy_step(fused, switched);
    const auto run = [&](std::size_t first, std::size_t end) { cells_.advance(step, first, end); };
    if (begins_macro_step) {
        step.matrix.active = {};
        step.to = voltage_.field().view();
        run(0, rows_);
    } else {
        voltage_.pass(fused, run);
    }
    if (fused) samples_.take(voltage_.sampler(step_ - 1, true));
    ++step_;
    return begins_macro_step;
}

template <class Real> MacroStep<Real> Stepper<Real>::macro_step() {
    // The first whole macro-step after a change measures every row's inflow afresh.
    const bool follows_change = changed_at_ >= 0 && step_ - 1 < changed_at_ + common_->micro_steps;
    return voltage_.macro_step(step_ - 1,
                               {.held = held_rate_.view(),
                                .trend = rate_trend_.view(),
                                .last_phase = last_phase_.view(),
                                .phase = static_cast<std::int32_t>((step_ - 1) % resting_steps_)},
                               stimulating() || follows_change);
}

template <class Real> void Stepper<Real>::pause() {
    finish_diffusion();
    samples_.take(voltage_.sampler(step_ - 1, false));
    check_for_failure();
}

template <class Real> void Stepper<Real>::finish_diffusion() {
    if (std::exchange(diffusing_, false)) voltage_.diffuse(step_ - 1, substeps());
}

template <class Real> LazyStep<Real> Stepper<Real>::lazy_step(bool diffusing, bool all_due) {
    const auto next_phase = static_cast<int>(step_ % resting_steps_);
    return {.matrix = voltage_.matrix(step_ - 1, substeps() - 1),
            .from = voltage_.field().view(),
            .to = voltage_.scratch().view(),
            .last_voltage = last_voltage_.view(),
            .held_rate = held_rate_.view(),
            .rate_trend = resting_steps_ > 1 ? rate_trend_.view() : View<Real>(),
            .last_phase = last_phase_.view(),
            .maps = maps_.view(),
            .first_failure = first_failure_.view(),
            .rows = rows_,
            .method = problem_.numerics.method,
            .dt = problem_.dt,
            .activation_level = static_cast<Real>(problem_.thresholds.activation),
            .weak_level = static_cast<Real>(problem_.thresholds.weak()),
            .repolarization_level = static_cast<Real>(problem_.thresholds.repolarization),
            .step = step_,
            .phase = phase(),
            .next_phase = next_phase,
            .tolerance = static_cast<Real>(all_due || next_phase == 0 ? -1 : problem_.numerics.lazy_tolerance),
            .due_above =
                static_cast<Real>(step_ % lazy_steps_ == 0 ? resting_voltage : std::numeric_limits<double>::infinity()),
            .due_trend = static_cast<Real>(due_trend(step_, problem_.numerics.lazy_error, problem_.dt)),
            .dither = dither_at(step_),
            .diffusing = diffusing,
            .stimulating = stimulating()};
}

/// Returns whether the stimuli at this step differ from those set last.
template <class Real> bool Stepper<Real>::set_stimuli(std::int64_t step, bool always) {
    bool switched = always;
    acting_.resize(stimuli_.size());
    for (std::size_t s = 0; s < acting_.size(); ++s) {
        const bool acts = stimuli_[s].acts_at(step, problem_.dt);
        switched = switched || acts != acting_[s];
        acting_[s] = acts;
    }
    if (!switched) return false;
    std::vector<double> currents(problem_.classes.size());
    for (std::size_t kind = 0; kind < currents.size(); ++kind) {
        for (const std::size_t s : problem_.classes[kind].stimuli)
            currents[kind] += acting_[s] ? stimuli_[s].amplitude : 0;
    }
    cells_.stimulate({currents.begin(), currents.end()});
    return true;
}

template <class Real> void Stepper<Real>::check_for_failure() const {
    const std::uint64_t found = first_failure_.download()[0];
    const auto row = static_cast<std::uint32_t>(found);
    const std::uint64_t own = found == no_failure ? found : found - row + common_->ids[row];
    const std::uint64_t first = std::ranges::min(all_gather(ranks_, own));
    if (first == no_failure) return;
    const std::int64_t step = step_ - static_cast<std::uint32_t>(step_ - (first >> 32));
    const std::string words = own == first ? explain_failure(row) : "";
    throw NumericalError("the voltage is NaN or beyond {} mV at {:.6g} ms {}", LazyStep<Real>::highest_voltage,
                         static_cast<double>(step) * problem_.dt, std::ranges::max(all_gather_text(ranks_, words)));
}

/// Where it is, which state is to blame, and what to try.
template <class Real> std::string Stepper<Real>::explain_failure(std::size_t row) const {
    const IonicModel& model = cells_.model_at(row);
    const std::string state = model.blame(cells_.state_at(row));
    const std::string place = problem_.place(row) + (state.empty() ? "" : ", where " + state);
    if (problem_.numerics.method == Method::fe)
        return place + R"(. The method "fe" needs a time.step of 0.002 ms or less.)";
    if (const double needed = model.description().limits.longest_step; needed < problem_.dt)
        return fmt::format("{}. {} is stiff, and needs a time.step of {} ms or less.", place, model.description().title,
                           needed);
    const bool is_rough = resting_steps_ > 1 || std::is_same_v<Real, float>;
    return fmt::format("{}. Unless a stimulus is too strong or a parameter extreme, try {}a time.step of {:.3g} ms.",
                       place, is_rough ? R"(accuracy = "reference", or )" : "", problem_.dt / 4);
}

template <class Real> VoltageField Stepper<Real>::voltage() const {
    return DeviceVoltage<Real>{
        .diffusion = diffusion(), .values = voltage_.voltage_at(step_), .scratch = voltage_.scratch()};
}

template <class Real> std::vector<StateArray> Stepper<Real>::arrays() const {
    std::vector all{state_array("id", Buffer<std::uint64_t>(device_, common_->ids), rows_),
                    state_array("voltage", voltage_.voltage_at(step_), rows_), maps_.activations_array()};
    cells_.lend(all);
    return all;
}

template <class Real> Monodomain::Work Stepper<Real>::work() const {
    const auto of_fields = [&](double count) { return count * sizeof(Real) * static_cast<double>(rows_); };
    const auto matrix = static_cast<double>(diffusion().matrix().bytes());
    const double passes = substeps() * (matrix + of_fields(2)) + of_fields(resting_steps_ > 1 ? 3 : 2);
    const double macro_steps = voltage_.is_on() ? (matrix + of_fields(15)) * voltage_.macro_steps_a_step() : 0;
    const double evaluations = of_fields(2.0 * static_cast<double>(cells_.state_count() + 1)) / resting_steps_;
    return {.bytes_per_step = voltage_.active_share() * passes + macro_steps + evaluations,
            .active_share = voltage_.active_share()};
}

template <class Real> void Stepper<Real>::state(Archive& archive) {
    if (archive.purpose() != Archive::Purpose::start_from) {
        archive.value("step", step_);
        if (archive.restoring() ? archive.has_value("changed_at") : changed_at_ >= 0)
            archive.value("changed_at", changed_at_);
    }
    if (archive.purpose() == Archive::Purpose::change) changed_at_ = step_;
    list(archive, "unknowns", step_);
}

template <class Real> void Stepper<Real>::list(Archive& archive, const std::string& table, std::int64_t step) {
    step_ = step;
    archive.table(table, common_->ids);
    voltage_.list(archive, step);
    cells_.list(archive);
    archive.array("last_voltage", last_voltage_);
    archive.array("held_rate", held_rate_);
    if (resting_steps_ > 1 && archive.has_array("rate_trend")) archive.array("rate_trend", rate_trend_);
    list_ages(archive);
    maps_.list(archive);
}

/// How many steps ago each cell was evaluated. Unlike its phase, that means the same in any case.
template <class Real> void Stepper<Real>::list_ages(Archive& archive) {
    std::vector<std::int8_t> ages = last_phase_.download(0, rows_);
    const auto mirror = [&] {
        std::ranges::for_each(ages, [&](std::int8_t& age) { age = static_cast<std::int8_t>(phase() - age); });
    };
    mirror();
    archive.array("age", ages);
    mirror();
    if (archive.restoring()) last_phase_.upload(ages);
}

template class Stepper<float>;
template class Stepper<double>;

AnyStepper make_stepper(const DiffusionOperator& diffusion, MonodomainProblem problem, const Context& context) {
    const auto in_precision =
        [&]<class Real>(const std::shared_ptr<const DiffusionMatrix<Real>>& matrix) -> AnyStepper {
        return std::make_unique<Stepper<Real>>(matrix, diffusion.safeguards.substeps, std::move(problem), context);
    };
    return std::visit(in_precision, diffusion.matrix);
}

}  // namespace vivace::cardiac
