#include "vivace/models/tumor/mixture/inputs.hpp"

#include "vivace/comm/partition.hpp"
#include "vivace/numerics/blocks/mesh.hpp"
#include "vivace/numerics/grid/pack.hpp"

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

/// Whether some outputs may fall within a step, and so need a copy of the state.
bool looks_ahead(const Parameters& parameters) {
    const double every = parameters.output.every.value();
    return every < parameters.time.end &&
           std::abs(std::remainder(every, parameters.time.next_landing(0))) > time_tolerance;
}

Domain sampled_grid(Domain grid, int stride) {
    const VoxelSample sample{grid.cells(), stride};
    const Box samples = sample.within(grid.box());
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
        grid.lengths[axis] = samples.length(axis);
        grid.origin[axis] += (sample.voxel(axis, 0) + 0.5 - stride / 2.0) * grid.spacing;
    }
    grid.spacing *= stride;
    return grid;
}

/// Settles how fine and how many the frames are, and returns about what the run takes on disk.
double plan_output(Parameters& parameters, const Domain& window, Problems& problems) {
    constexpr double fewest_frames = 19.5;
    constexpr double compression = 0.25;
    TumorOutput& output = parameters.output;
    const auto frame_bytes = [&] {
        return sizeof(float) *
               static_cast<double>(output.fields.size() * sampled_grid(window, output.stride).box().size());
    };
    const bool is_uniform = parameters.refinement.levels == 0;
    if (output.stride > 1 && !is_uniform)
        problems.add("output.stride", "is for a uniform grid. With refinement.levels, give refinement.frame_voxels.");
    if (output.stride == 0) {
        output.stride = 1;
        const bool may_thin = is_uniform && !output.every_is_given && !problems.given("output.fields");
        while (may_thin && fewest_frames * frame_bytes() > TimedOutput::frame_budget) ++output.stride;
        if (output.stride > 1) output.thinning = fmt::format("at {} times the grid's spacing", output.stride);
    }
    const double frames = output.fit_frames(frame_bytes(), parameters.time.end);
    const double numbers = 9 + 12 * (*parameters.numerics.coarse_solutes ? std::pow(0.5, window.dimensions()) : 1);
    const double state = numbers * (parameters.numerics.precision == Precision::single ? 4 : 8) *
                         static_cast<double>(window.box().size());
    return compression * (frames + std::max(frames, 2 * state));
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
                .device = (42 + (looks_ahead(parameters) ? 14 : 0) + t_cells) * bytes * padded};
    }
    const Box own = Partition(grid.cells(), context.sharers()).box(0);
    double padded = own.length(0) + 20;
    for (int axis = 1; axis < grid.dimensions(); ++axis) padded *= own.length(axis) + 5;
    const double halved = std::pow(0.5, grid.dimensions());
    // The tissue and five scratch fields, of which the solutes and the elasticity borrow; those two; the coarser
    // levels.
    const double fields = *numerics.coarse_solutes ? 9 + std::max(5.0, 24 * halved) + 12 * halved : 9 + 16 + 12;
    const double kept_aside = looks_ahead(parameters) ? 9 + 12 * (*numerics.coarse_solutes ? halved : 1) : 0;
    const double sampled = *parameters.output.nifti ? 1 : std::pow(parameters.output.stride, -grid.dimensions());
    return {.host = (8 + 2 * bytes + 2 * frame * sampled) * padded,
            .device = (fields + kept_aside + t_cells + 7.5 * halved / (1 - halved)) * bytes * padded};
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
    const double disk = plan_output(parameters, window.grid, problems);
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
            .frame_grid = sampled_grid(window.grid, parameters.output.stride),
            .dose_maps = std::move(dose_maps),
            .has_t_cells = has_t_cells,
            .memory = memory,
            .disk = disk};
}

}  // namespace vivace::tumor
