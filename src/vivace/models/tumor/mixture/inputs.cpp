#include "vivace/models/tumor/mixture/inputs.hpp"

#include "vivace/comm/partition.hpp"
#include "vivace/numerics/blocks/mesh.hpp"

namespace vivace::tumor {
namespace {

void check_solvable(const Parameters& parameters, const InitialTumor& initial, Problems& problems) {
    const Domain& grid = parameters.grid;
    const Constants& constants = parameters.constants;
    bool any_open = false;
    for (int axis = 0; axis < grid.dimensions(); ++axis) any_open |= grid.is_open(axis, 0) || grid.is_open(axis, 1);
    const bool grows = constants.growth.law != Growth::Law::none;
    if (!any_open && (grows || parameters.medium)) {
        problems.add(
            "grid", "has mirrors on every wall, so the {} singular. Make one wall \"open\".",
            grows ? "tissue has nowhere to grow, and the pressure is" : "medium cannot reach it, and the solutes are");
    }
    if (grows && constants.interface.flow_mobility == 0) {
        problems.add("interface.flow_mobility",
                     "is 0, so the tissue cannot make room. That needs growth.law = \"none\".");
    }
    if (parameters.medium) return;
    const char* cure = "which makes the solutes singular. For a tumor without vessels set medium = true";
    if (constants.blood.initial == 0) problems.add("blood.initial", "is 0, {}.", cure);
    for (const auto& [name, solute] : {std::pair<const char*, const Exchanged*>{"oxygen", &constants.oxygen},
                                       {"glucose", &constants.glucose},
                                       {"lactate", &constants.lactate},
                                       {"bicarbonate", &constants.bicarbonate},
                                       {"carbon_dioxide", &constants.carbon_dioxide}}) {
        if (solute->vessel_exchange == 0) problems.add(fmt::format("{}.vessel_exchange", name), "is 0, {}.", cure);
    }
    for (std::size_t i = 0; i < grid.box().size(); ++i) {
        if (initial_vessels(initial.at(grid.center_of(grid.box().voxel(i)))) > 1e-3) return;
    }
    problems.add("initial", "fills the grid and leaves no blood vessels, {}.", cure);
}

MemoryNeed memory_for(const Parameters& parameters, const InitialTumor& initial, const FrameWindow& window,
                      bool has_t_cells, const Context& context) {
    const Domain& grid = parameters.grid;
    const Refinement& refinement = parameters.refinement;
    const Numerics& numerics = parameters.numerics;
    const double bytes = numerics.precision == Precision::single ? 4 : 8;
    const auto frame = 4 * static_cast<double>(std::max<std::size_t>(parameters.output.fields.size(), 5));
    const double t_cells = has_t_cells ? 2 : 0;
    if (refinement.levels > 0) {  // at the start; it follows the tumor
        const double blocks = std::ceil(1.0 * refinement.first_tree(grid, initial).size() / context.sharers());
        const double padded = blocks * BlockMesh::block_size(grid.dimensions());
        return {.host = (4 + 4 * bytes) * padded + frame * static_cast<double>(window.box.size()),
                .device = (42 + t_cells) * bytes * padded};
    }
    const Box own = Partition(grid.cells(), context.sharers()).box(0);
    double padded = own.length(0) + 20;
    for (int axis = 1; axis < grid.dimensions(); ++axis) padded *= own.length(axis) + 5;
    const double halved = std::pow(0.5, grid.dimensions());
    // The tissue and five scratch fields, of which the solutes and the elasticity borrow; those two; the coarser
    // levels.
    const double fields = *numerics.coarse_solutes ? 9 + std::max(5.0, 24 * halved) + 12 * halved : 9 + 16 + 12;
    return {.host = (8 + 2 * bytes + frame) * padded,
            .device = (fields + t_cells + 7.5 * halved / (1 - halved)) * bytes * padded};
}

}  // namespace

Inputs prepare_inputs(Parameters& parameters, bool continues, const Context& context, Problems& problems) {
    Domain& grid = parameters.grid;
    const Constants& constants = parameters.constants;
    const DiffuseEdge edge{.steepness = 1 / (2 * constants.tail_length())};
    InitialTumor initial(parameters.initial, edge, 1 - constants.matrix.rest_fraction, grid, context, problems);
    parameters.refinement.check_against(grid, problems);
    problems.raise();

    const FrameWindow window = parameters.refinement.frame_window(grid);
    const bool has_t_cells = constants.immune.recruitment > 0 || continues;
    const MemoryNeed memory = memory_for(parameters, initial, window, has_t_cells, context);
    require_memory(context, memory, "this case");
    initial.match_volume(grid, context);
    check_solvable(parameters, initial, problems);

    DoseMaps dose_maps(parameters.therapy, context, problems);
    dose_maps.warn_if_misplaced(parameters.therapy, grid, initial.center(), context.log);
    parameters.warn_of_resolution(context.log);
    parameters.warn_of_idle_therapy(context.log);
    return {.initial = std::move(initial),
            .window = window,
            .dose_maps = std::move(dose_maps),
            .has_t_cells = has_t_cells,
            .memory = memory};
}

}  // namespace vivace::tumor
