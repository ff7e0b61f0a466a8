#include "vivace/models/cardiac/monodomain/monodomain.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/cell_states.hpp"
#include "vivace/models/cardiac/monodomain/multirate.hpp"
#include "vivace/models/cardiac/monodomain/sampling.hpp"

namespace vivace::cardiac {
namespace {

constexpr std::uint64_t no_failure = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t longest_stretch = 4096;  // steps between pauses

/// What never changes, and so is shared by a tissue's branches.
template <class Real> struct Ground {
    Context context;
    Diffusion<Real> diffusion;
    int substeps;
    MonodomainProblem setup;
    int micro_steps = MultirateStepper<Real>::micro_steps(diffusion, substeps, setup.numerics, setup.dt, context.ranks);
    std::size_t all_unknowns = setup.ids.size();
    std::vector<std::uint64_t> ids = {};
    CellClasses<Real> kinds = {};
    Buffer<double> share = {};
    Buffer<CurrentSource> sources = {};  ///< made on first use
};

template <class Real> class Solver final : public Monodomain {
public:
    explicit Solver(std::shared_ptr<Ground<Real>> ground)
        : ground_(std::move(ground)),
          context_(ground_->context),
          device_(context_.device),
          diffusion_(ground_->diffusion),
          substeps_(ground_->substeps),
          setup_(ground_->setup),
          lazy_steps_(setup_.numerics.lazy_steps.value()),
          resting_steps_(setup_.numerics.resting_steps.value_or(lazy_steps_)),
          rows_(diffusion_.rows()),
          stride_(diffusion_.padded_rows() | Slice::rows),  // an odd count of slices spreads arrays over cache sets
          stimuli_(setup_.stimuli),
          voltage_(diffusion_, substeps_, ground_->micro_steps, setup_.numerics, setup_.dt, context_.ranks),
          cells_(setup_, diffusion_, stride_, ground_->kinds),
          last_voltage_(device_, stride_),
          held_rate_(device_, stride_),
          last_phase_(device_, stride_),
          beat_times_(device_, 2 * (1 + setup_.kept_beats) * stride_),
          activations_(device_, stride_),
          excited_(device_, stride_),
          first_failure_(device_, std::vector{no_failure}),
          samples_(diffusion_, setup_.sampled, longest_stretch + 1, context_.ranks) {}

    /// Completes the ground, and puts the cells in their initial state.
    void initialize() {
        ground_->ids =
            for_rows<std::uint64_t>(diffusion_, rows_, [&](std::int32_t unknown) { return setup_.ids[unknown]; });
        const double total = std::accumulate(setup_.mass.begin(), setup_.mass.end(), 0.0);
        ground_->share = {device_, for_rows<double>(diffusion_, rows_, [&](std::int32_t unknown) {
                              return setup_.mass[unknown] / total;
                          })};
        const std::vector<Real> rest = cells_.initialize();
        voltage_.field().upload(rest);
        last_voltage_.upload(rest);
        const std::vector<double> never(stride_, -1);
        for (std::size_t first = 0; first < beat_times_.size(); first += stride_) beat_times_.upload(never, first);
    }

    std::int64_t steps() const override { return step_; }

    Samples advance(double until) override {
        advance_all({this}, until);
        return samples_.collect();
    }

    void advance_with(std::span<Monodomain* const> others, double until) override {
        std::vector<Solver*> all{this};
        for (Monodomain* other : others) all.push_back(&dynamic_cast<Solver&>(*other));
        assert(context_.ranks.size() == 1 && all.size() <= most_together);
        advance_all(all, until);
    }

    std::unique_ptr<Monodomain> branch() const override {
        auto copy = std::make_unique<Solver>(ground_);
        copy->step_ = step_;
        copy->stimuli_ = stimuli_;
        copy->cells_.copy_from(cells_);
        copy->voltage_.copy_from(voltage_);
        const auto take = [&](auto... members) { (((*copy).*members).copy_from(this->*members), ...); };
        take(&Solver::last_voltage_, &Solver::held_rate_, &Solver::last_phase_, &Solver::beat_times_,
             &Solver::activations_, &Solver::excited_);
        return copy;
    }

    void forget_tissue(bool keeps_far_field) override {
        if (keeps_far_field) find_sources();
        ground_->setup.ids = std::vector<std::int32_t>();
        ground_->setup.cell_class = std::vector<std::uint16_t>();
        ground_->setup.mass = std::vector<double>();
        ground_->setup.positions = {};
    }

    void set_pulses(std::size_t stimulus, const Pulses& pulses) override { stimuli_.at(stimulus) = pulses; }

    void restart_count(int beats) override {
        std::vector<std::int32_t> counts = activations();
        for (std::int32_t& count : counts) count = std::min(count - beats, 0);
        activations_.upload(counts);
    }

    Moments moments() const override {
        const MomentsOf<Real> kernel{now().view(), ground_->share.view(), excited_.view()};
        return all_sum(context_.ranks, reduce(device_, rows_, kernel));
    }

    std::vector<double> far_field(std::span<const Vec3> points) override {
        if (ground_->sources.size() == 0) find_sources();
        Buffer<Real>& voltage = voltage_.voltage_at(step_);
        const View<Real> change = voltage_.scratch().view();
        diffusion_.sweep(voltage, Diffuse<Real>{diffusion_.matrix(), voltage.view(), change, 0});
        std::vector<double> sums;
        while (sums.size() < points.size()) {
            FarField<Real> kernel{change, ground_->sources.view(), {}, 0};
            for (; kernel.count < kernel.electrodes && sums.size() + kernel.count < points.size(); ++kernel.count)
                std::ranges::copy(points[sums.size() + kernel.count], kernel.places[kernel.count].begin());
            const auto totals = all_sum(context_.ranks, reduce(device_, rows_, kernel));
            for (int e = 0; e < kernel.count; ++e) sums.push_back(totals.at[e].value());
        }
        return sums;
    }

    const std::vector<std::int32_t>& unknowns() const override { return diffusion_.unknowns(); }
    std::vector<float> voltage() const override {
        const std::vector<Real> values = now().download(0, rows_);
        return {values.begin(), values.end()};
    }
    std::vector<float> calcium() const override { return cells_.calcium(); }
    std::vector<std::int32_t> activations() const override { return activations_.download(0, rows_); }
    std::vector<double> beat_times(int beat, bool repolarization) const override {
        return beat_times_.download((2 * beat + (repolarization ? 1 : 0)) * stride_, rows_);
    }
    CellState cell(std::size_t row) const override { return {now().download(row, 1)[0], cells_.states_at(row)}; }

    std::vector<StateArray> arrays() const override {
        std::vector all{state_array("id", Buffer<std::uint64_t>(device_, ground_->ids), rows_),
                        state_array("voltage", now(), rows_), state_array("activations", activations_, rows_)};
        cells_.lend_states(all);
        return all;
    }

    double bytes_per_step() const override {
        const auto of_fields = [&](double count) { return count * sizeof(Real) * static_cast<double>(rows_); };
        const auto matrix = static_cast<double>(diffusion_.bytes());
        const double passes = substeps_ * (matrix + of_fields(2)) + of_fields(2);
        const double macro_steps = voltage_.is_on() ? (matrix + of_fields(13)) * voltage_.macro_steps_a_step() : 0;
        const double evaluations = of_fields(2.0 * static_cast<double>(cells_.state_count() + 1)) / resting_steps_;
        return active_share() * passes + macro_steps + evaluations;
    }
    double active_share() const override { return voltage_.active_share(); }

    void state(Archive& archive) override {
        if (archive.purpose() != Archive::Purpose::start_from) archive.value("step", step_);
        list(archive, "unknowns", step_);
    }

    void list(Archive& archive, const std::string& table, std::int64_t step) override {
        step_ = step;
        archive.table(table, ground_->ids);
        voltage_.list(archive, step);
        cells_.list_states(archive);
        archive.array("last_voltage", last_voltage_);
        archive.array("held_rate", held_rate_);
        list_excitation(archive);
        exchange_ages(archive);
        cells_.list_types(archive);
        if (archive.purpose() == Archive::Purpose::start_from) return;
        archive.array("activations", activations_);
        for (std::size_t map = 0; map * stride_ < beat_times_.size(); ++map) {
            archive.array(fmt::format("{}_{}", map % 2 == 0 ? "activation" : "repolarization", map / 2), beat_times_,
                          map * stride_);
        }
    }

private:
    int phase() const { return step_ == 0 ? 0 : static_cast<int>((step_ - 1) % resting_steps_) + 1; }
    const Buffer<Real>& now() const { return voltage_.voltage_at(step_); }

    /// As many as take about a second.
    std::int64_t steps_toward(double until, std::size_t branches) const {
        const double updates_a_second = device_.is_gpu() ? 5e9 : 2e7;
        const double updates_a_step =
            static_cast<double>(ground_->all_unknowns * branches) * substeps_ / context_.ranks.size();
        const auto affordable =
            std::clamp<std::int64_t>(std::llround(updates_a_second / updates_a_step), 10, longest_stretch);
        return std::ranges::min(
            all_gather(context_.ranks, std::clamp<std::int64_t>(step_at(until, setup_.dt) - step_, 1, affordable)));
    }

    /// Between two pauses a step's diffusion waits to be fused with the next step's cell model. The pauses change
    /// no bit, since either way the same operations come in the same order.
    void advance_all(const std::vector<Solver*>& all, double until) {
        for (Solver* each : all) {
            each->set_stimuli(step_ - 1, true);
            each->voltage_.resume();
            each->samples_.clear();
        }
        std::vector<Solver*> multirate;
        for (std::int64_t left = steps_toward(until, all.size()); left > 0; --left) {
            multirate.clear();
            for (Solver* each : all) {
                if (each->voltage_.macro_step_starts_at(each->step_)) multirate.push_back(each);
                each->step_cells();
            }
            sweep(multirate, [](Solver& each) {
                return each.voltage_.macro_step(each.step_ - 1, each.held_rate_.view(), each.stimulating());
            });
            for (Solver* each : multirate) each->voltage_.begin_macro_step();
            if (all.size() > 1 && !voltage_.is_on()) diffuse_together(all);
        }
        for (Solver* each : all) {
            each->finish_diffusion();
            each->samples_.take(each->voltage_.sampler(step_ - 1, false));
            each->check_for_failure();
        }
    }

    /// Runs a kernel of each tissue's over all rows, on one read of the matrix.
    template <class Make> void sweep(const std::vector<Solver*>& all, const Make& make) {
        if (all.empty()) return;
        if (all.size() == 1) return diffusion_.sweep(all[0]->voltage_.field(), make(*all[0]));
        SharedMatrixPass<decltype(make(*this))> together{};
        for (Solver* each : all) together.kernels.at(together.count++) = make(*each);
        for_each(device_, rows_, together);
    }

    void diffuse_together(const std::vector<Solver*>& all) {
        for (int substep = 0; substep < substeps_; ++substep) {
            sweep(all, [&](Solver& each) {
                return Diffuse<Real>{diffusion_.matrix(), each.voltage_.field().view(), each.voltage_.scratch().view()};
            });
            for (Solver* each : all) each->voltage_.swap_fields();
        }
        for (Solver* each : all) each->diffusing_ = false;
    }

    void finish_diffusion() {
        if (std::exchange(diffusing_, false)) voltage_.diffuse(step_ - 1, substeps_);
    }

    bool stimulating() const { return std::ranges::find(acting_, true) != acting_.end(); }

    /// One step of the cell model, after what is left of the last step's diffusion.
    void step_cells() {
        const bool switched = set_stimuli(step_, false);  // a held rate includes the stimulus
        const bool multirate = voltage_.macro_step_starts_at(step_);
        if (multirate || (switched && voltage_.is_on())) finish_diffusion();
        const bool fused = std::exchange(diffusing_, true);
        fused ? voltage_.diffuse(step_ - 1, substeps_ - 1) : samples_.take(voltage_.sampler(step_ - 1, false));
        if (switched) voltage_.activate_all(step_);

        LazyStep<Real> kernel = lazy_step();
        kernel.diffusing = fused;
        if (switched) kernel.tolerance = -1;
        if (multirate) {
            kernel.matrix.active = {};
            kernel.to = voltage_.field().view();
            cells_.step(kernel, 0, rows_);
        } else {
            voltage_.pass(fused, [&](std::size_t first, std::size_t end) { cells_.step(kernel, first, end); });
        }
        if (fused) samples_.take(voltage_.sampler(step_ - 1, true));
        ++step_;
    }

    LazyStep<Real> lazy_step() {
        LazyStep<Real> kernel{};
        kernel.matrix = voltage_.matrix(step_ - 1, substeps_ - 1);
        kernel.from = voltage_.field().view();
        kernel.to = voltage_.scratch().view();
        kernel.last_voltage = last_voltage_.view();
        kernel.held_rate = held_rate_.view();
        kernel.last_phase = last_phase_.view();
        kernel.maps = {beat_times_.view(), activations_.view(), excited_.view(), stride_, setup_.kept_beats};
        kernel.first_failure = first_failure_.view();
        kernel.stride = stride_;
        kernel.rows = rows_;
        kernel.method = setup_.numerics.method;
        kernel.dt = setup_.dt;
        kernel.activation_level = static_cast<Real>(setup_.thresholds.activation);
        kernel.weak_level = static_cast<Real>(setup_.thresholds.weak());
        kernel.repolarization_level = static_cast<Real>(setup_.thresholds.repolarization);
        kernel.stimulating = stimulating();
        kernel.step = step_;
        kernel.phase = phase();
        kernel.next_phase = static_cast<int>(step_ % resting_steps_);
        kernel.tolerance = static_cast<Real>(kernel.next_phase == 0 ? -1 : setup_.numerics.lazy_tolerance);
        kernel.due_above = step_ % lazy_steps_ == 0 ? resting_voltage : std::numeric_limits<Real>::infinity();
        return kernel;
    }

    void find_sources() {
        std::vector<CurrentSource> sources(rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            const Vec3& at = setup_.positions[unknowns()[row]];
            sources[row] = {static_cast<float>(at[0]), static_cast<float>(at[1]), static_cast<float>(at[2]),
                            1 / diffusion_.scales()[row]};
        }
        ground_->sources = {device_, sources};
    }

    /// Returns whether the stimuli at this step differ from those set last.
    bool set_stimuli(std::int64_t step, bool always) {
        bool switched = always;
        acting_.resize(stimuli_.size());
        for (std::size_t s = 0; s < acting_.size(); ++s) {
            const bool acts = stimuli_[s].acts_at(step, setup_.dt);
            switched = switched || acts != acting_[s];
            acting_[s] = acts;
        }
        if (!switched) return false;
        std::vector<double> currents(setup_.classes.size());
        for (std::size_t kind = 0; kind < currents.size(); ++kind) {
            for (const std::size_t s : setup_.classes[kind].stimuli)
                currents[kind] += acting_[s] ? stimuli_[s].amplitude : 0;
        }
        cells_.stimulate(currents);
        return true;
    }

    void check_for_failure() const {
        const std::uint64_t found = first_failure_.download()[0];
        const auto row = static_cast<std::uint32_t>(found);
        const std::uint64_t own = found == no_failure ? found : found - row + unknowns()[row];
        const std::uint64_t first = std::ranges::min(all_gather(context_.ranks, own));
        if (first == no_failure) return;
        const std::int64_t step = step_ - static_cast<std::uint32_t>(step_ - (first >> 32));
        const std::string place = own == first ? setup_.place(row) : "";
        const bool explicit_gates = setup_.numerics.method == Method::fe;
        throw NumericalError(
            "the voltage is NaN or beyond {} mV at {:.6g} ms {}. The likely cause is {}.",
            LazyStep<Real>::highest_voltage, static_cast<double>(step) * setup_.dt,
            std::ranges::max(all_gather_text(context_.ranks, place)),
            explicit_gates ? "the method \"fe\", which needs a time.step of 0.002 ms or less"
                           : "a stimulus that is too strong, a time.step that is too long, or an extreme conductance");
    }

    /// A beat that began in another case is none of this one's, whichever level it had passed.
    void list_excitation(Archive& archive) {
        archive.array("excited", excited_);
        if (archive.purpose() != Archive::Purpose::start_from) return;
        std::vector<std::uint8_t> flags = excited_.download();
        std::ranges::replace(flags, static_cast<std::uint8_t>(Excitation::weak),
                             static_cast<std::uint8_t>(Excitation::excited));
        excited_.upload(flags);
    }

    /// How many steps ago each cell was evaluated. Unlike its phase, that means the same in any case.
    void exchange_ages(Archive& archive) {
        std::vector<std::int8_t> ages = last_phase_.download(0, rows_);
        const auto mirror = [&] {
            std::ranges::for_each(ages, [&](std::int8_t& age) { age = static_cast<std::int8_t>(phase() - age); });
        };
        mirror();
        archive.array("age", ages);
        mirror();
        if (archive.restoring()) last_phase_.upload(ages);
    }

    std::shared_ptr<Ground<Real>> ground_;
    const Context& context_;
    Device device_;
    Diffusion<Real>& diffusion_;
    int substeps_;
    const MonodomainProblem& setup_;
    int lazy_steps_, resting_steps_;
    std::size_t rows_, stride_;

    std::int64_t step_ = 0;
    std::vector<Pulses> stimuli_;
    MultirateStepper<Real> voltage_;
    bool diffusing_ = false;  // whether the last step's diffusion is still to come
    CellStates<Real> cells_;
    Buffer<Real> last_voltage_, held_rate_;
    Buffer<std::int8_t> last_phase_;
    Buffer<double> beat_times_;
    Buffer<std::int32_t> activations_;
    Buffer<std::uint8_t> excited_;

    Buffer<std::uint64_t> first_failure_;
    std::vector<bool> acting_;
    Sampling<Real> samples_;
};

}  // namespace

template <class Real>
std::unique_ptr<Monodomain> make_monodomain(Diffusion<Real> diffusion, int substeps, MonodomainProblem problem,
                                            const Context& context) {
    auto solver = std::make_unique<Solver<Real>>(
        std::make_shared<Ground<Real>>(Ground<Real>{context, std::move(diffusion), substeps, std::move(problem)}));
    solver->initialize();
    return solver;
}
template std::unique_ptr<Monodomain> make_monodomain(Diffusion<float>, int, MonodomainProblem, const Context&);
template std::unique_ptr<Monodomain> make_monodomain(Diffusion<double>, int, MonodomainProblem, const Context&);

std::unique_ptr<Monodomain> make_on_one_rank(const Rows& rows, int substeps, MonodomainProblem problem,
                                             const Context& context) {
    const Context alone = context.alone();
    std::vector<double> scale;
    for (const double mass : problem.mass) {
        problem.ids.push_back(static_cast<std::int32_t>(scale.size()));
        scale.push_back(problem.dt / substeps / mass);
    }
    const Partition whole{problem.ids, {}};
    if (problem.numerics.precision == Precision::single)
        return make_monodomain(Diffusion<float>(rows, scale, whole, alone), substeps, std::move(problem), alone);
    return make_monodomain(Diffusion<double>(rows, scale, whole, alone), substeps, std::move(problem), alone);
}

std::unique_ptr<Monodomain> make_single_cells(MonodomainProblem problem, const Context& context) {
    std::vector<std::int32_t> cells(problem.classes.size());
    std::iota(cells.begin(), cells.end(), 0);
    problem.cell_class.assign(cells.begin(), cells.end());
    problem.mass.assign(cells.size(), 1);
    problem.place = [](std::size_t) { return "in a single cell"; };
    const Rows none(context.device, cells, [](std::int32_t, Rows::Builder&) {});
    return make_on_one_rank(none, 1, std::move(problem), context);
}

double cell_bytes(const CellKeys& cell, Precision precision, int kept_beats) {
    return static_cast<double>(cell.state_names().size() + 12) * (precision == Precision::single ? 4 : 8) +
           16 * (1 + kept_beats) + 16;
}

}  // namespace vivace::cardiac
