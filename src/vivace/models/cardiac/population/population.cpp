#include "vivace/models/cardiac/population/population.hpp"

#include <algorithm>
#include <bit>

#include "vivace/core/error.hpp"
#include "vivace/device/buffer.hpp"
#include "vivace/models/cardiac/population/error_weights.hpp"

namespace vivace::cardiac {
namespace {

using LaneFields = std::array<double, paced_lane_fields>;
using Control = PacedBeats<double>;

void give_pulses(PacedLane<OneLane>& lane, const Pulses& pulses) {
    lane.amplitude = pulses.amplitude;
    lane.start = pulses.start;
    lane.duration = pulses.duration;
    lane.period = pulses.period;
}

/// Its place among a MemberState's values; 0 if the model has none.
int calcium_place(const IonicModel& model) { return model.calcium() ? static_cast<int>(*model.calcium()) + 1 : 0; }

MemberState starting_state(const Population::Member& member, int calcium) {
    MemberState state{.lane = {}, .values = {member.initial.voltage}, .rates = {}};
    state.values.insert(state.values.end(), member.initial.states.begin(), member.initial.states.end());
    state.rates.resize(state.values.size());
    give_pulses(state.lane, member.pulses);
    state.lane.next_step = state.lane.last_step = Control::step_at_edge;
    state.lane.beat = BeatRecord<OneLane>::beginning_at(state.values[0], calcium > 0 ? state.values[calcium] : 0);
    return state;
}

}  // namespace

CellState MemberState::at(double time) const {
    const double excess = lane.time[0] - time;
    const auto value = [&](std::size_t k) { return excess > 0 ? values[k] - excess * rates[k] : values[k]; };
    CellState state{.voltage = value(0), .states = std::vector<double>(values.size() - 1)};
    for (std::size_t k = 1; k < values.size(); ++k) state.states[k - 1] = value(k);
    return state;
}

void MemberState::rewind(double time) {
    const double excess = std::max(lane.time[0] - time, 0.0);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] -= excess * rates[k];
    lane.beat.charge -= excess * lane.net_current;
    lane.time = min(lane.time, time);
    lane.next_step = lane.last_step = Control::step_at_edge;
}

/// The cells on their device, in either precision.
class Population::Lanes {
public:
    virtual ~Lanes() = default;
    virtual void write(const std::vector<MemberState>& states) = 0;
    virtual void read(std::vector<MemberState>& states) const = 0;
    /// Adds the durations of the beats that it leaves behind.
    virtual void launch(int first_beat, int last_beat, double until, bool one_step, std::vector<double>& durations) = 0;
};

template <class Real> class Population::LanesOf final : public Lanes {
public:
    LanesOf(const Population& population, Device device)
        : count_(population.members_.size()),
          stride_((count_ + simd_width<Real> - 1) / simd_width<Real> * simd_width<Real>),
          changing_(paced_lane_fields + 2 * population.states_[0].values.size()),
          weights_(device, {population.stepping_.weights.begin(), population.stepping_.weights.end()}),
          durations_(device, population.beats_a_launch_ * stride_) {
        const IonicModel& model = *population.members_[0].cell.model;
        kernel_ = std::get<PacedKernel<Real>>(model.paced_kernels(device));
        std::vector<Real> constants;
        for (std::size_t lane = 0; lane < stride_; ++lane) {
            const std::vector<double> own = population.members_[cell_in(lane)].cell.constants();
            constants.resize(own.size() * stride_);
            for (std::size_t k = 0; k < own.size(); ++k) constants[k * stride_ + lane] = static_cast<Real>(own[k]);
        }
        fields_ = Buffer<Real>(device, changing_ * stride_ + constants.size());
        fields_.upload(constants, changing_ * stride_);
        arguments_.fields = fields_.view();
        arguments_.weights = weights_.view();
        arguments_.durations = durations_.view();
        arguments_.stride = stride_;
        arguments_.calcium = calcium_place(model);
        arguments_.levels = levels_of<Real>(population.stepping_.thresholds);
        arguments_.tolerance = static_cast<Real>(population.stepping_.tolerance);
    }

    void write(const std::vector<MemberState>& states) override {
        std::vector<Real> all(changing_ * stride_);
        for (std::size_t lane = 0; lane < stride_; ++lane) {
            const MemberState& state = states[cell_in(lane)];
            std::size_t place = lane;
            const auto put = [&](std::span<const double> numbers) {
                for (const double number : numbers)
                    all[std::exchange(place, place + stride_)] = static_cast<Real>(number);
            };
            put(std::bit_cast<LaneFields>(state.lane));
            put(state.values);
            put(state.rates);
        }
        fields_.upload(all);
    }

    void read(std::vector<MemberState>& states) const override {
        const bool is_remote = fields_.device().is_gpu();
        const std::vector<Real> copy = fields_.download(0, is_remote ? changing_ * stride_ : 0);
        const Real* all = is_remote ? copy.data() : fields_.view().data();
        for (std::size_t lane = 0; lane < count_; ++lane) {
            std::size_t place = lane;
            const auto get = [&](std::span<double> numbers) {
                for (double& number : numbers) number = all[std::exchange(place, place + stride_)];
            };
            LaneFields own{};
            get(own);
            states[lane].lane = std::bit_cast<PacedLane<OneLane>>(own);
            get(states[lane].values);
            get(states[lane].rates);
        }
    }

    void launch(int first_beat, int last_beat, double until, bool one_step, std::vector<double>& durations) override {
        arguments_.first_beat = first_beat;
        arguments_.last_beat = last_beat;
        arguments_.until = static_cast<Real>(until);
        arguments_.one_step = one_step;
        kernel_(arguments_, count_);
        const std::vector<Real> found = durations_.download(0, (last_beat - first_beat) * stride_);
        for (std::size_t first = 0; first < found.size(); first += stride_)
            durations.insert(durations.end(), &found[first], &found[first] + count_);
    }

private:
    /// Spare lanes repeat the last cell, so they add neither a step nor a branch.
    std::size_t cell_in(std::size_t lane) const { return std::min(lane, count_ - 1); }

    std::size_t count_, stride_;
    std::size_t changing_;  // the fields before the constants
    Buffer<Real> fields_, weights_, durations_;
    PacedKernel<Real> kernel_;
    PacedBeats<Real> arguments_{};
};

Population::Population(std::vector<Member> members, AdaptiveStepping stepping, Device device)
    : members_(std::move(members)),
      stepping_(std::move(stepping)),
      // A launch takes a few tenths of a second.
      beats_a_launch_(
          static_cast<int>(std::clamp<std::size_t>((device.is_gpu() ? 1 << 21 : 1 << 12) / members_.size(), 1, 128))) {
    const std::shared_ptr<const IonicModel>& model = members_.at(0).cell.model;
    if (stepping_.weights.empty()) stepping_.weights = error_weights(model);
    const int calcium = calcium_place(*model);
    for (const Member& member : members_) states_.push_back(starting_state(member, calcium));
    if (stepping_.precision == Precision::single) {
        lanes_ = std::make_unique<LanesOf<float>>(*this, device);
    } else {
        lanes_ = std::make_unique<LanesOf<double>>(*this, device);
    }
    lanes_->write(states_);
}

Population::Population(Population&&) noexcept = default;
Population& Population::operator=(Population&&) noexcept = default;
Population::~Population() = default;

void Population::launch(int last_beat, double until, bool one_step) {
    lanes_->launch(std::exchange(beat_, last_beat), last_beat, until, one_step, durations_);
    states_are_current_ = false;
}

bool Population::advance(int beat, double until, const StopToken& stop) {
    while (beat - beat_ > beats_a_launch_) {
        launch(beat_ + beats_a_launch_, 0, false);
        if (stop.is_requested()) return false;
    }
    launch(beat, until, false);
    return true;
}

void Population::trace(double until, std::vector<BeatTrace>& traces) {
    traces.resize(members_.size());
    const std::optional<std::size_t> calcium = members_[0].cell.model->calcium();
    const double end = stepping_.precision == Precision::single ? static_cast<float>(until) : until;
    for (;; launch(beat_, until, true)) {
        bool is_due = false;
        for (std::size_t i = 0; i < traces.size(); ++i) {
            const MemberState& state = states()[i];
            const double time = state.lane.time[0];
            is_due = is_due || (!state.has_failed() && time < std::min(end, state.lane.period[0]));
            if (!traces[i].empty() && traces[i].back().time >= time) continue;
            traces[i].push_back(
                {time, state.values[0],
                 calcium ? members_[i].cell.bases()[*calcium] + state.values[*calcium + 1] : std::nan("")});
        }
        if (!is_due) return;
    }
}

const std::vector<MemberState>& Population::states() {
    if (!std::exchange(states_are_current_, true)) lanes_->read(states_);
    return states_;
}

void Population::restore(int beat, std::vector<MemberState> states) {
    beat_ = beat;
    for (std::size_t i = 0; i < states.size(); ++i) give_pulses(states[i].lane, members_[i].pulses);
    lanes_->write(states);
    states_are_current_ = false;
}

void Population::set_periods(std::span<const double> periods) {
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i].pulses.period = periods[i];
    restore(beat_, states());
}

std::vector<double> Population::earlier_durations(std::size_t member) const {
    std::vector<double> own;
    for (std::size_t place = member; place < durations_.size(); place += members_.size())
        own.push_back(durations_[place] < 0 ? std::nan("") : durations_[place]);
    return own;
}

int Population::activations(std::size_t member) {
    return static_cast<int>(states()[member].lane.excited_beats[0]) + (std::isnan(biomarkers(member).latency) ? 0 : 1);
}

Biomarkers Population::biomarkers(std::size_t member) {
    const MemberState& state = states()[member];
    const PacedLane<OneLane>& lane = state.lane;
    return biomarkers_of(
        lane.beat, {.pulse_start = lane.start[0],
                    .pulse_end = lane.start[0] + lane.duration[0],
                    .thresholds = stepping_.thresholds,
                    .calcium_base = calcium_base(members_[member].cell),
                    .end_voltage = lane.time[0] >= lane.period[0] ? std::optional(state.values[0]) : std::nullopt});
}

std::string Population::failure(std::size_t member) {
    const MemberState& state = states()[member];
    const PacedLane<OneLane>& lane = state.lane;
    const std::string when = fmt::format("{:.6g} ms into beat {}", lane.time[0], lane.failed_beat[0]);
    if (lane.tries[0] > Control::most_tries) {
        return fmt::format(
            "the cell has tried {} steps by {}. Give a larger numerics.tolerance, or time.step for a fixed step.",
            lane.tries[0], when);
    }
    const std::string blame = members_[member].cell.model->blame(state.now());
    return fmt::format(
        "the voltage ran away {}, in a single cell{}. Check the pulse and the cell's parameters, or give a smaller "
        "numerics.tolerance.",
        when, blame.empty() ? "" : ", where " + blame);
}

void Population::require_sound() {
    const auto failed = std::ranges::find_if(states(), &MemberState::has_failed);
    if (failed != states_.end()) throw NumericalError("{}", failure(failed - states_.begin()));
}

}  // namespace vivace::cardiac
