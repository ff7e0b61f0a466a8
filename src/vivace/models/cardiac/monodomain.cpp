#include "vivace/models/cardiac/monodomain.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/myocytes.hpp"

namespace vivace::cardiac {
namespace {

constexpr std::uint64_t no_failure = std::numeric_limits<std::uint64_t>::max();
constexpr std::int64_t longest_stretch = 4096;  // steps between pauses

/// What never changes, and so is shared by a tissue's branches.
template <class Real> struct Ground {
    Context context;
    Diffusion<Real> diffusion;
    int substeps;
    Membranes setup;
    std::size_t all_unknowns = setup.ids.size();
    std::vector<std::uint64_t> ids = {};
    CellKinds<Real> kinds = {};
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
          rows_(diffusion_.rows()),
          stride_(diffusion_.padded_rows() | Slice::rows),  // an odd count of slices spreads arrays over cache sets
          stimuli_(setup_.stimuli),
          voltage_(diffusion_.make_field()),
          scratch_(diffusion_.make_field()),
          cells_(setup_, diffusion_, stride_, ground_->kinds),
          last_voltage_(device_, stride_),
          held_rate_(device_, stride_),
          last_phase_(device_, stride_),
          beat_times_(device_, 2 * (1 + setup_.kept_beats) * stride_),
          activations_(device_, stride_),
          excited_(device_, stride_),
          first_failure_(device_, std::vector{no_failure}) {
        find_sampled_rows();
    }

    /// Completes the ground, and puts the cells in their initial state.
    void initialize() {
        ground_->ids =
            for_rows<std::uint64_t>(diffusion_, rows_, [&](std::int32_t unknown) { return setup_.ids[unknown]; });
        const double total = std::accumulate(setup_.mass.begin(), setup_.mass.end(), 0.0);
        ground_->share = {device_, for_rows<double>(diffusion_, rows_, [&](std::int32_t unknown) {
                              return setup_.mass[unknown] / total;
                          })};
        const std::vector<Real> rest = cells_.initialize();
        voltage_.upload(rest);
        last_voltage_.upload(rest);
        const std::vector<double> never(stride_, -1);
        for (std::size_t first = 0; first < beat_times_.size(); first += stride_) beat_times_.upload(never, first);
    }

    std::int64_t steps() const override { return step_; }

    /// Between two pauses a step's diffusion waits to be fused with the next step's cell model. The pauses change
    /// no bit, since either way the same operations come in the same order.
    Samples advance(double until) override {
        const std::int64_t count = steps_toward(until, 1);
        set_stimuli(step_ - 1, true);
        for (std::int64_t k = 0; k < count; ++k) {
            if (k > 0) diffusion_.step(voltage_, scratch_, substeps_ - 1);
            step_cells(k > 0);
            sample(scratch_, k, k > 0);
        }
        diffusion_.step(voltage_, scratch_, substeps_);
        sample(voltage_, count, false);
        check_for_failure();
        return collect_samples(count + 1);
    }

    void advance_with(std::span<Monodomain* const> others, double until) override {
        if (others.empty()) return void(advance(until));
        std::vector<Solver*> all{this};
        for (Monodomain* other : others) all.push_back(&dynamic_cast<Solver&>(*other));
        assert(context_.ranks.size() == 1 && all.size() <= most_together);
        for (Solver* each : all) each->set_stimuli(step_ - 1, true);
        for (std::int64_t left = steps_toward(until, all.size()); left > 0; --left) {
            for (Solver* each : all) each->step_cells(false);
            for (int substep = 0; substep < substeps_; ++substep) {
                DiffuseTogether<Real> kernel{diffusion_.stencil(), {}, {}, 0};
                for (Solver* each : all) {
                    kernel.from[kernel.fields] = each->voltage_.view();
                    kernel.to[kernel.fields++] = each->scratch_.view();
                    std::swap(each->voltage_, each->scratch_);
                }
                for_each(device_, rows_, kernel);
            }
        }
        for (Solver* each : all) each->check_for_failure();
    }

    std::unique_ptr<Monodomain> branch() const override {
        auto copy = std::make_unique<Solver>(ground_);
        copy->step_ = step_;
        copy->stimuli_ = stimuli_;
        copy->cells_.copy_from(cells_);
        const auto take = [&](auto... members) { (((*copy).*members).copy_from(this->*members), ...); };
        take(&Solver::voltage_, &Solver::last_voltage_, &Solver::held_rate_, &Solver::last_phase_, &Solver::beat_times_,
             &Solver::activations_, &Solver::excited_);
        return copy;
    }

    void forget_tissue(bool keeps_far_field) override {
        if (keeps_far_field) find_sources();
        ground_->setup.ids = std::vector<std::int32_t>();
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
        const MomentsOf<Real> kernel{voltage_.view(), ground_->share.view(), excited_.view()};
        return all_sum(context_.ranks, reduce(device_, rows_, kernel));
    }

    std::vector<double> far_field(std::span<const Vec3> points) override {
        if (ground_->sources.size() == 0) find_sources();
        diffusion_.sweep(voltage_, Diffuse<Real>{diffusion_.stencil(), voltage_.view(), scratch_.view(), 0});
        std::vector<double> sums;
        while (sums.size() < points.size()) {
            FarField<Real> kernel{scratch_.view(), ground_->sources.view(), {}, 0};
            for (; kernel.count < kernel.electrodes && sums.size() + kernel.count < points.size(); ++kernel.count)
                std::ranges::copy(points[sums.size() + kernel.count], kernel.places[kernel.count].begin());
            const auto totals = all_sum(context_.ranks, reduce(device_, rows_, kernel));
            for (int e = 0; e < kernel.count; ++e) sums.push_back(totals.at[e].value());
        }
        return sums;
    }

    const std::vector<std::int32_t>& unknowns() const override { return diffusion_.unknowns(); }
    std::vector<float> voltage() const override {
        const std::vector<Real> values = voltage_.download(0, rows_);
        return {values.begin(), values.end()};
    }
    std::vector<float> calcium() const override { return cells_.calcium(); }
    std::vector<std::int32_t> activations() const override { return activations_.download(0, rows_); }
    std::vector<double> beat_times(int beat, bool repolarization) const override {
        return beat_times_.download((2 * beat + (repolarization ? 1 : 0)) * stride_, rows_);
    }
    CellState cell(std::size_t row) const override { return {voltage_.download(row, 1)[0], cells_.states_at(row)}; }

    std::vector<StateArray> arrays() const override {
        std::vector all{state_array("id", Buffer<std::uint64_t>(device_, ground_->ids), rows_),
                        state_array("voltage", voltage_, rows_), state_array("activations", activations_, rows_)};
        cells_.lend_states(all);
        return all;
    }

    double bytes_per_step() const override {
        const double evaluation = 2.0 * sizeof(Real) * static_cast<double>(cells_.state_count() + 1) / lazy_steps_;
        return substeps_ * static_cast<double>(diffusion_.bytes() + 2 * sizeof(Real) * rows_) +
               (2 * sizeof(Real) + evaluation) * static_cast<double>(rows_);
    }

    void state(Archive& archive) override {
        if (archive.purpose() != Archive::Purpose::start_from) archive.value("step", step_);
        list(archive, "unknowns", step_);
    }

    void list(Archive& archive, const std::string& table, std::int64_t step) override {
        step_ = step;
        archive.table(table, ground_->ids);
        archive.array("V", voltage_);
        cells_.list_states(archive);
        archive.array("last_voltage", last_voltage_);
        archive.array("held_rate", held_rate_);
        archive.array("excited", excited_);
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
    int phase() const { return step_ == 0 ? 0 : static_cast<int>((step_ - 1) % lazy_steps_) + 1; }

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

    /// One step of the cell model, after the last sub-step of the step before if that is still `diffusing`.
    void step_cells(bool diffusing) {
        LazyStep<Real> kernel{};
        kernel.stencil = diffusion_.stencil();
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
        kernel.repolarization_level = static_cast<Real>(setup_.thresholds.repolarization);

        const bool switched = set_stimuli(step_, false);  // a held rate includes the stimulus
        kernel.stimulating = std::ranges::find(acting_, true) != acting_.end();
        kernel.step = step_;
        kernel.phase = phase();
        kernel.next_phase = static_cast<int>(step_ % lazy_steps_);
        kernel.tolerance = static_cast<Real>(switched || kernel.next_phase == 0 ? -1 : setup_.numerics.lazy_tolerance);
        kernel.diffusing = diffusing;
        kernel.from = voltage_.view();
        kernel.to = scratch_.view();
        const auto run = [&](std::size_t first, std::size_t end) { cells_.step(kernel, first, end); };
        diffusing ? diffusion_.in_two_parts(voltage_, run) : run(0, rows_);
        std::swap(voltage_, scratch_);
        ++step_;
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

    void find_sampled_rows() {
        std::vector<std::int32_t> rows;
        std::vector<std::size_t> own;
        for (std::size_t s = 0; s < setup_.sampled.size(); ++s) {
            const auto row = std::ranges::find(unknowns(), setup_.sampled[s]);
            if (row == unknowns().end()) continue;
            rows.push_back(static_cast<std::int32_t>(row - unknowns().begin()));
            own.push_back(s);
        }
        sampled_rows_ = {device_, rows};
        samples_ = {device_, rows.size() * (longest_stretch + 1)};
        sample_order_ = all_join(context_.ranks, own);
    }

    void sample(const Buffer<Real>& field, std::int64_t slot, bool diffusing) {
        const std::size_t count = sampled_rows_.size();
        for_each(device_, count,
                 Sample<Real>{diffusion_.stencil(), field.view(), sampled_rows_.view(), samples_.view() + slot * count,
                              diffusing});
    }

    Samples collect_samples(std::int64_t slots) const {
        const std::size_t count = sampled_rows_.size();
        const std::vector<Real> by_time = samples_.download(0, count * slots);
        std::vector<double> by_row(by_time.size());
        for (std::size_t i = 0; i < by_time.size(); ++i) by_row[i % count * slots + i / count] = by_time[i];
        by_row = all_join(context_.ranks, by_row);
        Samples samples(sample_order_.size());
        for (std::size_t s = 0; s < samples.size(); ++s)
            samples[sample_order_[s]].assign(&by_row[s * slots], &by_row[s * slots] + slots);
        return samples;
    }

    void check_for_failure() const {
        std::uint64_t first = first_failure_.download()[0];
        if (first != no_failure)
            first += unknowns()[static_cast<std::uint32_t>(first)] - std::int64_t{static_cast<std::uint32_t>(first)};
        first = std::ranges::min(all_gather(context_.ranks, first));
        if (first == no_failure) return;
        const std::int64_t step = step_ - static_cast<std::uint32_t>(step_ - (first >> 32));
        const std::string place = context_.ranks.is_root() ? setup_.place(static_cast<std::int32_t>(first)) : "";
        const bool explicit_gates = setup_.numerics.method == Method::fe;
        throw NumericalError(
            "the voltage is NaN or beyond {} mV at {:.6g} ms {}. The likely cause is {}.",
            LazyStep<Real>::highest_voltage, static_cast<double>(step) * setup_.dt,
            all_gather_text(context_.ranks, place)[0],
            explicit_gates ? "the method \"fe\", which needs a time.step of 0.002 ms or less"
                           : "a stimulus that is too strong, a time.step that is too long, or an extreme conductance");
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
    const Membranes& setup_;
    int lazy_steps_;
    std::size_t rows_, stride_;

    std::int64_t step_ = 0;
    std::vector<Pulses> stimuli_;
    Buffer<Real> voltage_, scratch_;
    Myocytes<Real> cells_;
    Buffer<Real> last_voltage_, held_rate_;
    Buffer<std::int8_t> last_phase_;
    Buffer<double> beat_times_;
    Buffer<std::int32_t> activations_;
    Buffer<std::uint8_t> excited_;

    Buffer<std::uint64_t> first_failure_;
    std::vector<bool> acting_;

    Buffer<std::int32_t> sampled_rows_;
    Buffer<Real> samples_;
    std::vector<std::size_t> sample_order_;
};

}  // namespace

template <class Real>
std::unique_ptr<Monodomain> make_monodomain(Diffusion<Real> diffusion, int substeps, Membranes membranes,
                                            const Context& context) {
    auto solver = std::make_unique<Solver<Real>>(
        std::make_shared<Ground<Real>>(Ground<Real>{context, std::move(diffusion), substeps, std::move(membranes)}));
    solver->initialize();
    return solver;
}
template std::unique_ptr<Monodomain> make_monodomain(Diffusion<float>, int, Membranes, const Context&);
template std::unique_ptr<Monodomain> make_monodomain(Diffusion<double>, int, Membranes, const Context&);

std::unique_ptr<Monodomain> make_single_cells(Membranes membranes, const Context& context) {
    const Context alone{context.device, serial(), context.log};
    for (std::size_t cell = 0; cell < membranes.classes.size(); ++cell) {
        membranes.cell_class.push_back(static_cast<std::uint16_t>(cell));
        membranes.ids.push_back(static_cast<std::int32_t>(cell));
        membranes.mass.push_back(1);
    }
    membranes.place = [](std::int32_t) { return "in a single cell"; };
    const Partition whole{membranes.ids, {}};
    const Rows none(alone.device, whole.owned, [](std::int32_t, Rows::Builder&) {});
    if (membranes.numerics.precision == CellNumerics::Precision::single) {
        return make_monodomain(Diffusion<float>(none, {}, whole, alone), 1, std::move(membranes), alone);
    }
    return make_monodomain(Diffusion<double>(none, {}, whole, alone), 1, std::move(membranes), alone);
}

double cell_bytes(const Cell& cell, CellNumerics::Precision precision, int kept_beats) {
    return static_cast<double>(cell.state_names().size() + 4) * (precision == CellNumerics::Precision::single ? 4 : 8) +
           16 * (1 + kept_beats) + 16;
}

}  // namespace vivace::cardiac
