#include "vivace/models/cardiac/setup/prepacing.hpp"

#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {

std::vector<std::int32_t> prepace(MonodomainProblem& tissue, const Prepacing& pacing, const Context& context) {
    MonodomainProblem cells;
    std::vector<CellKind> kinds;
    for (const MonodomainProblem::Class& own : tissue.classes) {
        cells.classes.push_back({.cell = own.cell, .stimuli = {0}});
        kinds.push_back(own.cell);
    }
    cells.stimuli = {pacing};
    cells.numerics = {.method = tissue.numerics.method, .precision = tissue.numerics.precision, .lazy_steps = 1};
    cells.dt = tissue.dt;
    cells.thresholds = tissue.thresholds;

    const auto pace = [&] {
        context.log.note("pre-pacing for {} beats", pacing.beats);
        // A few cells are quicker on a CPU than on a GPU, and give the same bits there.
        const auto solver = make_single_cells(cells, context.alone_on(Device::cpu()));
        const double end = pacing.beats * pacing.period;
        while (solver->steps() < step_at(end, cells.dt)) solver->advance(end);
        std::vector<CellState> states(kinds.size());
        for (const IonicModel* model : models_of(kinds)) {
            const std::vector<CellState> found = cells_of(*solver, *model);
            for (std::size_t k = 0; k < kinds.size(); ++k) {
                if (*kinds[k].model == *model) states[k] = found[k];
            }
        }
        return std::pair(states, solver->maps().activations());
    };
    const auto paced = prepare_once(
        context,
        {values_of(kinds), values_of(pacing), values_of(cells.numerics), cells.dt, values_of(cells.thresholds)}, pace);
    const auto& [states, activations] = *paced;
    for (std::size_t k = 0; k < states.size(); ++k) tissue.classes[k].initial = states[k];
    return activations;
}

}  // namespace vivace::cardiac
