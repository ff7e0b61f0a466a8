#include "vivace/models/agents/case.hpp"

#include <nlohmann/json.hpp>

#include "vivace/io/files.hpp"
#include "vivace/models/agents/output/units.hpp"
#include "vivace/models/agents/setup/changes.hpp"
#include "vivace/models/agents/setup/compile.hpp"
#include "vivace/models/agents/setup/drug_units.hpp"
#include "vivace/models/agents/simulation.hpp"
#include "vivace/models/agents/stages/stages.hpp"
#include "vivace/models/agents/substances/substance.hpp"

namespace vivace::agents {
namespace {

/// As far as its summary tells.
double cells_of_run(const std::filesystem::path& folder) {
    if (!exists(folder / "summary.json")) return 0;
    const Json summary = Json::parse(read_file(folder / "summary.json"), nullptr, false);
    const Json cells = value_at(summary, "results.cells");
    return cells.is_number() ? cells.get<double>() : 0;
}

MemoryNeed memory_need(const CompiledModel& model, const Context& context) {
    const int replicas = model.parameters->replicas;
    const double ranks = context.sharers();
    const double copies = replicas == 1 ? 1 : std::ceil(replicas / ranks);
    const double share = replicas == 1 && ranks > 1 ? 1.3 / ranks : 1;  // with ghosts
    const double cells = model.initial_cells * share;
    const Int3& n = model.space.voxels;
    const double voxels = (n[0] + 20.0) * (n[1] + 5) * (model.space.dimensions == 3 ? n[2] + 5 : 1);
    const double written =
        model.parameters->output.cells == AgentsOutput::Snapshots::none ? 0 : 360;  // records, and their sorted copy
    MemoryNeed need{(40 + written) * cells,
                    cells * model.bytes_per_cell(columns_of(model, all_stages()), model.law == Law::none ? 0 : 28)};
    for (const CompiledSubstance& substance : model.substances) {
        const bool shared = is_shared_out(substance.keys, model.space);
        need.device += 8 * voxels * (shared ? 14 * share : substance.keys.solver == Solver::implicit ? 7 : 2);
        need.host += 24 * voxels * (shared ? share : 1);
    }
    return {need.host, need.device * copies};
}

/// Settles how many frames there are, and returns about what the run takes on disk if the tissue does not grow.
double plan_output(Parameters& parameters, const CompiledModel& model) {
    using Snapshots = AgentsOutput::Snapshots;
    constexpr double compression = 0.4;
    constexpr double state_bytes = 60;  // of a cell, compressed
    AgentsOutput& output = parameters.output;
    const auto voxels = static_cast<double>(Box{{}, model.space.voxels}.size());
    const double frames =
        output.fit_frames(sizeof(float) * voxels * static_cast<double>(output.fields.size()), parameters.time.end);
    const double snapshots = output.cells == Snapshots::none   ? 0
                             : output.cells == Snapshots::last ? 1
                                                               : parameters.time.end / output.every.value() + 2;
    const double state = state_bytes * model.initial_cells + 6 * voxels * static_cast<double>(model.substances.size());
    return 2 * compression * frames + snapshots * (AgentsOutput::cell_bytes + state_bytes) * model.initial_cells +
           parameters.replicas * state;
}

void advise(const CompiledModel& model, const Context& context) {
    const Parameters& parameters = *model.parameters;
    for (const CompiledSubstance& substance : model.substances) {
        if (substance.keys.solver == Solver::lod &&
            substance.keys.diffusion * *parameters.time.diffusion_step > square(model.space.voxel)) {
            context.log.note(
                "{} has the lod solver, to match PhysiCell. At this step it overstates gradients; \"implicit\" is "
                "closer to the equations.",
                substance.name);
        }
    }
    const std::optional<Int3>& boxes = parameters.domain.boxes;
    if (boxes && parameters.replicas == 1 && static_cast<int>(Box{{}, *boxes}.size()) < context.ranks.size())
        context.log.warn("there are fewer boxes than ranks, so some ranks have no cells.");
}

}  // namespace

void AgentsCase::declare(Keys& keys) {
    parameters_.declare(keys);
    declare_start_from(keys);
    declare_changes(keys, parameters_.output);
}

void AgentsCase::check(Problems& problems) {
    parameters_.check(problems, accuracy);
    if (parameters_.groups.empty() && parameters_.substances.empty() && !start_from)
        problems.add("cells", "is missing. Add a [[cells]] table.");
}

ResultUnits AgentsCase::units() const { return result_units(compiled_, columns_of(compiled_, all_stages())); }

void AgentsCase::migrate_stored(Json& stored) const { state_drug_units(stored); }

bool AgentsCase::gains_from_gpu() const {
    // Below this a step is over before a kernel has started.
    constexpr double enough = 10000;
    double cells = start_from ? enough : 0;
    for (const GroupKeys& group : parameters_.groups) {
        std::error_code unknown;
        if (group.file) cells += static_cast<double>(file_size(*group.file, unknown)) / 50;
        if (group.random_box) cells += static_cast<double>(group.random_box->count);
        if (const auto& ball = group.ball)
            cells += ball->count ? static_cast<double>(*ball->count)
                                 : 4 * std::pow(ball->radius / *ball->spacing, parameters_.domain.space.dimensions);
        if (const auto& lattice = group.lattice)
            cells += 1.0 * lattice->count[0] * lattice->count[1] * (lattice->count.size() > 2 ? lattice->count[2] : 1);
    }
    return cells >= enough || Box{{}, parameters_.domain.space.voxels}.size() * parameters_.substances.size() > 200000;
}

Plan AgentsCase::prepare(const Context& context, Problems& problems) {
    compiled_ = compile(parameters_, seed, context, problems);
    if (start_from) compiled_.initial_cells += cells_of_run(*start_from);
    advise(compiled_, context);

    using Snapshots = AgentsOutput::Snapshots;
    const double cells = compiled_.initial_cells;
    std::optional<Snapshots>& snapshots = parameters_.output.cells;
    const Snapshots for_few = parameters_.output.every_is_given ? Snapshots::all : Snapshots::some;
    snapshots = snapshots.value_or(cells <= 1e5 ? for_few : cells <= 2e6 ? Snapshots::last : Snapshots::none);
    parameters_.lineage = parameters_.lineage.value_or(cells <= 1e6);

    Plan plan;
    plan.memory = memory_need(compiled_, context);
    plan.disk = plan_output(parameters_, compiled_);
    plan.sizes = {{"cells", fmt::format("{:.0f}", cells)}};
    const Int3& n = compiled_.space.voxels;
    if (!compiled_.substances.empty()) plan.sizes.emplace_back("voxels", fmt::format("{} x {} x {}", n[0], n[1], n[2]));
    plan.files = {"profile.csv", "timing.csv"};
    if (snapshots != Snapshots::none) plan.files.insert(plan.files.end(), {"final_cells.csv", "cells.vtkhdf"});
    if (parameters_.replicas > 1) plan.files.emplace_back("replicas.csv");
    if (compiled_.keeps_lineage()) plan.files.emplace_back("lineage.csv");
    return plan;
}

void AgentsCase::check_change(const Case& before, const Case& after, double /*at*/, Problems& problems) const {
    const auto model_of = [](const Case& other) -> auto& { return dynamic_cast<const AgentsCase&>(other).compiled_; };
    agents::check_change(compiled_, model_of(before), model_of(after), problems);
}

std::unique_ptr<Job> AgentsCase::start(const Context& context) {
    return time_loop(make_simulation(compiled_, all_stages(), context), parameters_.time.end, parameters_.output,
                     context);
}

}  // namespace vivace::agents
