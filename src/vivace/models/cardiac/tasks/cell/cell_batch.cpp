#include "vivace/models/cardiac/tasks/cell/cell_batch.hpp"

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/cardiac/tasks/cell/case.hpp"
#include "vivace/models/cardiac/tasks/cell/results.hpp"

namespace vivace::cardiac {
namespace {

Series thinned(const BeatTrace& trace) {
    constexpr std::size_t most_points = 320;
    const bool has_calcium = !std::isnan(trace[0].calcium);
    Series series{{"time (ms)", "voltage (mV)", "calcium (µM)"}, {}};
    series.columns.resize(has_calcium ? 3 : 2);
    for (const std::size_t k : evenly_spread(trace.size(), most_points))
        series.rows.emplace_back(std::vector{trace[k].time, trace[k].voltage, 1000 * trace[k].calcium})
            .resize(series.columns.size());
    return series;
}

/// The GPU, unless the model is a plug-in that was compiled without it.
Device device_for(const IonicModel& model, Device offered, std::vector<std::string>& warnings) {
    try {
        model.paced_kernels(offered);
        return offered;
    } catch (const InputError& error) {
        warnings.push_back(fmt::format("the population ran on the CPU: {}", error.what()));
        return offered.host();
    }
}

}  // namespace

void CellBatch::add(const Case& variant) {
    const PacedCellKeys& keys = dynamic_cast<const CellCase&>(variant).keys();
    CellKind cell = keys.treated_cell();
    const AdaptiveStepping stepping = keys.stepping();
    const Thresholds& levels = stepping.thresholds;
    const Likeness likeness{cell.model->description().name,
                            keys.pacing.beats,
                            stepping.precision,
                            stepping.tolerance,
                            levels.activation,
                            levels.weak(),
                            levels.repolarization};
    Group& group = groups_.try_emplace(likeness, Group{stepping, keys.pacing.beats}).first->second;
    group.members.push_back({std::move(cell), keys.pacing});
    group.places.push_back(count_++);
}

std::vector<VariantResult> CellBatch::run(const Context& context, bool with_traces) {
    std::vector<VariantResult> results(count_);
    for (auto& [likeness, group] : groups_) {
        std::vector<std::string> warnings;
        const Device device = device_for(*group.members[0].cell.model, context.device, warnings);
        Population population(std::move(group.members), group.stepping, device);
        if (!population.advance(group.beats - 1, with_traces ? 0 : Population::whole_beat, context.stop)) return {};
        std::vector<BeatTrace> traces;
        if (with_traces) population.trace(Population::whole_beat, traces);

        std::shared_ptr<const FlatResults::Names> names;
        for (std::size_t i = 0; i < group.places.size(); ++i) {
            VariantResult& result = results[group.places[i]];
            const MemberState& state = population.states()[i];
            if (state.has_failed()) {
                result = {.exit = Exit::numerical, .message = population.failure(i)};
                continue;
            }
            const CellKind& cell = population.members()[i].cell;
            const CellResults own{population.biomarkers(i), population.earlier_durations(i),
                                  static_cast<int>(state.lane.abnormal_beats[0]), state.now()};
            if (!names) names = std::make_shared<FlatResults::Names>(own.names(cell));
            result = {.exit = Exit::finished,
                      .results = {names, own.values(cell)},
                      .warnings = warnings,
                      .trace = with_traces ? thinned(traces[i]) : Series()};
        }
    }
    return results;
}

Batchable::Sizes CellBatch::sizes_for(const PacedCellKeys& keys) {
    const auto beats = static_cast<std::size_t>(keys.pacing.beats);
    const std::size_t lanes = keys.numerics.precision == Precision::single ? simd_width<float> : simd_width<double>;
    constexpr std::size_t beats_on_core = 40'000, beats_worth_a_gpu = 100'000;
    constexpr std::size_t numbers_from_gpu = 50'000'000, other_numbers = 64;  // a cell's, beside one for each beat
    return {.lanes = lanes,
            .on_core = std::clamp<std::size_t>(beats_on_core / beats, lanes, 4096),
            .on_gpu = std::clamp<std::size_t>(numbers_from_gpu / (beats + other_numbers), 1024, 1 << 17),
            .worth_a_gpu = std::max<std::size_t>(beats_worth_a_gpu / beats, 2048)};
}

}  // namespace vivace::cardiac
