#include "vivace/models/cardiac/monodomain/monodomain.hpp"

#include <numeric>

#include "vivace/models/cardiac/monodomain/stepper.hpp"

namespace vivace::cardiac {

std::unique_ptr<Monodomain> make_monodomain(const DiffusionOperator& diffusion, MonodomainProblem problem,
                                            const Context& context) {
    return std::visit([](auto stepper) -> std::unique_ptr<Monodomain> { return stepper; },
                      make_stepper(diffusion, std::move(problem), context));
}

std::unique_ptr<Monodomain> make_single_cells(MonodomainProblem problem, const Context& context) {
    const std::size_t count = problem.classes.size();
    problem.cell_class.resize(count);
    std::iota(problem.cell_class.begin(), problem.cell_class.end(), 0);
    problem.place = [](std::size_t) { return "in a single cell"; };
    const SparseMatrix uncoupled(context.device, count, [](std::size_t, SparseMatrix::Builder&) {});
    const DiffusionOperator diffusion = operator_on_one_rank(uncoupled, std::vector<double>(count, 1), problem.dt, 1,
                                                             problem.numerics.precision.value(), context);
    return make_monodomain(diffusion, std::move(problem), context.alone());
}

std::vector<CellState> cells_of(const Monodomain& tissue, const IonicModel& model) {
    std::vector<CellState> cells;
    for (const double voltage : voltages_of<double>(tissue)) cells.push_back({.voltage = voltage, .states = {}});
    for (std::size_t state = 0; state < model.description().states.size(); ++state) {
        const std::vector<double> values = tissue.cell_states(model, state);
        for (std::size_t row = 0; row < cells.size(); ++row) cells[row].states.push_back(values[row]);
    }
    return cells;
}

double cell_bytes(std::span<const CellKind> cells, bool has_maps, Precision precision, int kept_beats) {
    std::size_t numbers = 13;
    for (const IonicModel* model : models_of(cells))
        numbers += model->description().states.size() + (has_maps ? model->constant_count() + 1 : 0);
    return static_cast<double>(numbers) * (precision == Precision::single ? 4 : 8) + 16 * (1 + kept_beats) + 16;
}

}  // namespace vivace::cardiac
