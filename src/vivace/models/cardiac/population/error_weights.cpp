#include "vivace/models/cardiac/population/error_weights.hpp"

#include <mutex>

#include "vivace/models/cardiac/population/population.hpp"

namespace vivace::cardiac {
namespace {

/// The trial beat takes the adaptive step itself, with the weights that its largest values so far give.
std::vector<double> weights_from_a_beat(const CellKind& cell) {
    constexpr double start_voltage = -30;  // mV; above any cell's threshold
    constexpr double whole_range = 10;
    constexpr double negligible = 1e-20;
    constexpr double end = 300;  // ms
    const CellDescription& description = cell.model->description();
    Population::Member member{.cell = cell, .pulses = {.period = end}};
    member.initial.voltage = std::max(member.initial.voltage, start_voltage);

    std::vector<double> largest(description.states.size());
    AdaptiveStepping stepping{.tolerance = 0.05, .weights = std::vector<double>(largest.size() + 1, 1)};
    const auto take_in = [&](const CellState& state) {
        for (int k = 0; k < std::ssize(largest); ++k) {
            largest[k] = std::max(largest[k], std::abs(cell.bases()[k] + state.states[k]));
            stepping.weights[k + 1] = k < description.gate_count                             ? 0
                                      : k < description.gate_count + description.chain_count ? whole_range
                                      : largest[k] > negligible                              ? whole_range / largest[k]
                                                                                             : 0;
        }
    };
    take_in(member.initial);
    std::vector<MemberState> reached;
    for (double time = 0.1; time < end; time *= 1.25) {
        Population trial({member}, stepping, Device::cpu());
        if (!reached.empty()) trial.restore(0, std::move(reached));
        trial.advance(0, time);
        reached = trial.states();
        if (reached[0].has_failed()) break;  // and a run will say where
        take_in(reached[0].now());
    }
    return stepping.weights;
}

}  // namespace

std::vector<double> error_weights(const std::shared_ptr<const IonicModel>& model) {
    static std::mutex mutex;
    static std::map<std::string, std::vector<double>> known;
    const std::lock_guard lock(mutex);
    std::vector<double>& weights = known[model->description().name];
    if (weights.empty()) weights = weights_from_a_beat(published_cell(model));
    return weights;
}

}  // namespace vivace::cardiac
