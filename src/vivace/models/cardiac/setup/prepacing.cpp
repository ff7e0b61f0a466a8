#include "vivace/models/cardiac/setup/prepacing.hpp"

#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/population/population.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {
namespace {

struct PrepacedCell {
    CellState state;
    std::int32_t activations;
};

// A few cells are quicker on a CPU than on a GPU, and give the same bits there.

std::vector<PrepacedCell> prepace_with_fixed_step(const std::vector<CellKind>& kinds, const MonodomainProblem& tissue,
                                                  const Prepacing& pacing, const Context& context) {
    MonodomainProblem cells;
    for (const CellKind& kind : kinds) cells.classes.push_back({.cell = kind, .stimuli = {0}});
    cells.stimuli = {pacing};
    cells.numerics = {.method = tissue.numerics.method, .precision = tissue.numerics.precision, .lazy_steps = 1};
    cells.dt = tissue.dt;
    cells.thresholds = tissue.thresholds;
    const auto solver = make_single_cells(cells, context.alone_on(Device::cpu()));
    const double end = pacing.beats * pacing.period;
    while (solver->steps() < step_at(end, cells.dt)) solver->advance(end);
    const std::vector<std::int32_t> activations = solver->maps().activations();
    std::vector<PrepacedCell> paced;
    for (CellState& state : cells_of(*solver, *kinds[0].model))
        paced.push_back({std::move(state), activations[paced.size()]});
    return paced;
}

std::vector<PrepacedCell> prepace_adaptively(const std::vector<CellKind>& kinds, const Thresholds& thresholds,
                                             const Prepacing& pacing, const Context& context) {
    std::vector<Population::Member> members;
    members.reserve(kinds.size());
    for (const CellKind& kind : kinds) members.push_back({kind, pacing});
    Population cells(std::move(members),
                     {.tolerance = default_tolerance(*kinds[0].model, pacing.accuracy), .thresholds = thresholds},
                     context.device.host());
    cells.advance(pacing.beats - 1, Population::whole_beat);
    cells.require_sound();
    std::vector<PrepacedCell> paced;
    for (const MemberState& member : cells.states()) paced.push_back({member.now(), cells.activations(paced.size())});
    return paced;
}

std::vector<std::int32_t> prepace_some(MonodomainProblem& tissue, bool (*is_chosen)(const CellKind&),
                                       const Prepacing& pacing, const Context& context) {
    std::map<std::string, std::vector<std::size_t>> classes_by_model;
    for (std::size_t k = 0; k < tissue.classes.size(); ++k) {
        const CellKind& cell = tissue.classes[k].cell;
        if (is_chosen(cell)) classes_by_model[cell.model->description().name].push_back(k);
    }

    std::vector<std::int32_t> activations(tissue.classes.size());
    for (const auto& [model, classes] : classes_by_model) {
        std::vector<CellKind> kinds;
        for (const std::size_t k : classes) kinds.push_back(tissue.classes[k].cell);
        const auto pace = [&] {
            if (pacing.amplitude != 0) context.log.note("pre-pacing for {} beats", pacing.beats);
            return pacing.adaptive == true && takes_adaptive_step(*kinds[0].model)
                       ? prepace_adaptively(kinds, tissue.thresholds, pacing, context)
                       : prepace_with_fixed_step(kinds, tissue, pacing, context);
        };
        const auto paced = prepare_once(context,
                                        {values_of(kinds), values_of(pacing), pacing.accuracy, tissue.numerics.method,
                                         tissue.numerics.precision.value(), tissue.dt, values_of(tissue.thresholds)},
                                        pace);
        for (std::size_t i = 0; i < classes.size(); ++i) {
            tissue.classes[classes[i]].initial = (*paced)[i].state;
            activations[classes[i]] = (*paced)[i].activations;
        }
    }
    return activations;
}

bool starts_far_from_rest(const CellKind& cell) {
    const CellDescription& model = cell.model->description();
    const std::optional<std::size_t> potassium = cell.model->find_parameter("K_o");
    return model.is_built_in && cell.start.empty() && potassium &&
           cell.parameters[*potassium] != model.defaults[*potassium];
}

}  // namespace

std::vector<std::int32_t> prepace(MonodomainProblem& tissue, const Prepacing& pacing, const Context& context) {
    return prepace_some(
        tissue, [](const CellKind& /*cell*/) { return true; }, pacing, context);
}

void settle_to_potassium(MonodomainProblem& tissue, const Context& context) {
    Prepacing pause;
    pause.amplitude = 0;
    pause.beats = 1;
    pause.period = 3000;
    pause.adaptive = true;
    prepace_some(tissue, starts_far_from_rest, pause, context);
}

}  // namespace vivace::cardiac
