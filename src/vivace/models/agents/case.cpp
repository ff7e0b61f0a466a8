#include "vivace/models/agents/case.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/models/agents/setup/compile.hpp"
#include "vivace/models/agents/setup/drug_units.hpp"
#include "vivace/models/agents/simulation.hpp"
#include "vivace/models/agents/substances/substance.hpp"

namespace vivace::agents {

double CompiledModel::bytes_per_cell(int width) const {
    const double state = 88 + (columns.motility ? 12 : 0) + (columns.damage ? 24 : 0) +
                         8 * static_cast<double>(columns.behaviors.size());
    const double work =
        66 + (needs_traits() ? 16 : 0) + (contact_events ? 16 : 0) + (affinities ? 4 * vocabulary.number().types : 0);
    const auto cells = static_cast<std::size_t>(std::min(initial_cells, 1e15)) + 8;
    return (state + work + 4 * width) * static_cast<double>(with_spare(cells)) / static_cast<double>(cells);
}

void AgentsCase::declare(Keys& keys) {
    keys.add("replicas", replicas, "Runs that differ in their random numbers. The results are their means.")
        .at_least(1)
        .at_most(100000);
    keys.add("lineage", lineage,
             "Whether to keep every birth, for lineage.csv. By default up to a million initial cells.");
    keys.add("rules_file", rules_file, "A cell_rules.csv as PhysiCell reads it.");
    keys.add("conventions", conventions,
             "For an imported project: the release of PhysiCell to follow. 1.13 stands for all before 1.14.")
        .choices(convention_names);
    keys.add("attack_spring", attack_spring, "How quickly an attack draws its two cells together, per distance.")
        .unit("1/min")
        .at_least(0);
    declare_start_from(keys);
    keys.add("domain", domain, "Space.").required();
    keys.add("time", time, "How long, and in what steps.");
    keys.add("substance", substances, "What diffuses, by name.");
    keys.add("type", types, "The cell types, by name.");
    keys.add("cells", groups, "The cells at the start.").or_single();
    keys.add("drug", drugs, "Dosing schedules, for a substance's dirichlet.drug. Here their times need units.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("output", output, "What is written, and when.");
}

void AgentsCase::check(Problems& problems) {
    if (types.empty()) problems.add("type", "is missing. Describe a cell type, as in [type.tumor].");
    if (types.size() > Status::most_types) problems.add("type", "lists more than {} types.", Status::most_types);
    if (groups.empty() && substances.empty() && !start_from)
        problems.add("cells", "is missing. Add a [[cells]] table.");
    for (const auto& [name, keys] : types) {  // PhysiCell lets such a cell settle at the volume of its nucleus
        const std::optional<double> nucleus = keys.volume.nucleus;
        if (!conventions && (nucleus == 0 || nucleus > keys.volume.size()))
            problems.add("type." + name + ".volume.nucleus", "must be above 0, and not larger than the cell.");
    }
    numerics.tolerance = numerics.tolerance.value_or(accuracy == Accuracy::fast ? 1e-4 : 1e-8);

    std::vector<std::string> names;
    for (const auto& [name, keys] : substances) {
        if (trimmed(name).empty() || name.find('/') != std::string::npos || name == ".")
            problems.add("substance." + name, "needs a name, without a slash in it.");
        names.push_back(name);
    }
    output.fields = *(output.substances = output.substances.value_or(names));
    for (const std::string& name : output.fields) {
        if (std::ranges::count(names, name) == 0)
            problems.add("output.fields", "names \"{}\", which is no substance; {}", name, suggestion(name, names));
    }
    output.settle(time.end, time.step);
}

/// Version 0.1, which had no attack_spring, took a drug's uM for the level in any unit.
void AgentsCase::migrate_stored(Json& stored) const {
    if (stored.contains("attack_spring") || !stored.contains("substance")) return;
    for (Json& substance : stored["substance"]) keep_unconverted(substance);
}

bool AgentsCase::gains_from_gpu() const {
    // Below this a step is over before a kernel has started.
    constexpr double enough = 10000;
    double cells = start_from ? enough : 0;
    for (const GroupKeys& group : groups) {
        std::error_code unknown;
        if (group.file) cells += static_cast<double>(file_size(*group.file, unknown)) / 50;
        if (group.random_box) cells += static_cast<double>(group.random_box->count);
        if (const auto& ball = group.ball)
            cells += ball->count ? static_cast<double>(*ball->count)
                                 : 4 * std::pow(ball->radius / *ball->spacing, domain.space.dimensions);
        if (const auto& lattice = group.lattice)
            cells += 1.0 * lattice->count[0] * lattice->count[1] * (lattice->count.size() > 2 ? lattice->count[2] : 1);
    }
    return cells >= enough || Box{{}, domain.space.voxels}.size() * substances.size() > 200000;
}

/// What happens within a step acts on other things up to a step late, which errs by about k dt / 2; the default steps
/// keep that to 1%. The mean time in a phase is right at any step, so one of several phases only has to last some
/// steps; and so does a volume's forward Euler.
void AgentsCase::choose_steps(const Problems& problems, Log& log) {
    const FastestRates& fastest = compiled.fastest;
    const auto any_type = [&](const auto& test) { return std::ranges::any_of(compiled.types, test); };
    const bool has_compartments =
        any_type([](const CellType& type) { return type.volume_law == VolumeLaw::compartments; });
    const bool jumps = any_type([](const CellType& type) { return type.step_length > 0 || type.step_cube > 0; });
    // A case that states the step of its phenotype means k dt as the chance, as PhysiCell's and BioDynaMo's do.
    const bool states_step = time.phenotype_step || (!has_compartments && problems.given("time.step"));
    numerics.chances = numerics.chances.value_or(states_step ? Chances::linear : Chances::exponential);
    if (!problems.given("time.step") && !time.diffusion_step && !jumps) {
        const double for_forces = has_compartments ? fastest.stiffness / 0.3 : 0;  // by Adams-Bashforth
        const bool means_at_once = fastest.renewal * time.step >= 1;
        const double for_renewal = states_step || means_at_once ? 0 : fastest.renewal / 0.02;
        time.step /= std::clamp(std::ceil(std::max(for_forces, for_renewal) * time.step), 1.0, 100.0);
    }
    if (!states_step && fastest.renewal * time.step > 0.1)
        log.warn("cells can multiply or repair at {:.3g}/min, for which a time.step of {:.3g} min is too long.",
                 fastest.renewal, time.step);
    if (!time.diffusion_step) time.diffusion_step = time.step / std::min(std::ceil(time.step / 0.01 * (1 - 1e-9)), 1e8);
    if (!time.phenotype_step && has_compartments) {
        const double longest =
            1 / std::max({fastest.events / 0.02, fastest.phases / 0.11, fastest.volumes / 0.3, 1e-9});
        const auto usual = static_cast<int>(std::clamp(std::round(6 / time.step), 1.0, 1e8));
        time.phenotype_step = time.step * largest_divisor(usual, longest / time.step);
    }
    time.phenotype_step = time.phenotype_step.value_or(time.step);
    compiled.dt = time.step;
    compiled.diffusion_steps = multiple_of(time.step, *time.diffusion_step);
    compiled.phenotype_every = multiple_of(*time.phenotype_step, time.step);
    compiled.exponential_chances = numerics.chances == Chances::exponential;
}

void AgentsCase::plan_substances(Problems& problems, Log& log) {
    const Space& space = domain.space;
    std::vector<std::string> drug_names;
    for (const Drug& drug : drugs) drug_names.push_back(drug.name);
    std::vector<bool> used(drugs.size());
    for (auto& [name, keys] : substances) {
        const std::string path = "substance." + name;
        const Drug* drug = nullptr;
        if (!keys.dirichlet.drug && std::ranges::count(drug_names, name) > 0) keys.dirichlet.drug = name;
        if (const auto& wanted = keys.dirichlet.drug) {
            const std::size_t index = std::ranges::find(drug_names, *wanted) - drug_names.begin();
            if (index == drugs.size()) {
                problems.add(path + ".dirichlet.drug", "names no [[drug]]; {}", suggestion(*wanted, drug_names));
            } else {
                drug = &drugs[index], used[index] = true;
            }
        }
        if (keys.step && keys.solver != Solver::implicit)
            problems.add(path + ".step", "is for the implicit solver; the others take time.diffusion_step.");
        const int every = multiple_of(keys.step.value_or(*time.phenotype_step), time.step);
        if (every == 0) problems.add(path + ".step", "must be a multiple of time.step, {} min.", time.step);
        const double stiffness = keys.decay + 4 * space.dimensions * keys.diffusion / square(space.voxel);
        if (keys.solver == Solver::explicit_ && stiffness * *time.diffusion_step > 2) {
            problems.add(path + ".solver",
                         "is explicit, which is unstable with a time.diffusion_step above {:.4g} min. Shorten that, or "
                         "use \"implicit\".",
                         2 / stiffness);
        }
        for (int face = 0; face < 2 * space.dimensions; ++face) {
            if (!keys.dirichlet.on(face) || (!space.is_periodic() && space.voxels[face / 2] >= 3)) continue;
            problems.add(path + ".dirichlet",
                         "needs faces: bounds that are not periodic, and three voxels or more along {}.",
                         "xyz"[face / 2]);
            break;
        }
        compiled.substances.push_back(
            {.name = name,
             .keys = keys,
             .drug = drug,
             .per_micromolar = drug != nullptr ? level_per_micromolar(keys, path, problems, log) : 1,
             .every = every});
    }
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        if (!used[i])
            problems.add(fmt::format("drug[{}]", i),
                         "reaches no substance. Give one its name, or set that substance's dirichlet.drug.");
    }
    for (int axis = 0; axis < space.dimensions && space.is_periodic() && !substances.empty(); ++axis) {
        if (multiple_of(space.side(axis), space.voxel) == 0)
            return problems.add("domain.voxel", "must divide each side of a periodic domain.");
    }
}

MemoryNeed AgentsCase::memory(const Context& context) const {
    const double ranks = context.sharers();
    const double copies = replicas == 1 ? 1 : std::ceil(replicas / ranks);
    const double share = replicas == 1 && ranks > 1 ? 1.3 / ranks : 1;  // with ghosts
    const double cells = compiled.initial_cells * share;
    const Int3& n = domain.space.voxels;
    const double voxels = (n[0] + 20.0) * (n[1] + 5) * (domain.space.dimensions == 3 ? n[2] + 5 : 1);
    const double written = output.cells == AgentsOutput::Snapshots::none ? 0 : 360;  // records, and their sorted copy
    MemoryNeed need{(40 + written) * cells, cells * compiled.bytes_per_cell(compiled.law == Law::none ? 0 : 28)};
    for (const CompiledSubstance& substance : compiled.substances) {
        const bool shared = is_shared_out(substance.keys, domain.space);
        need.device += 8 * voxels * (shared ? 14 * share : substance.keys.solver == Solver::implicit ? 7 : 2);
        need.host += 24 * voxels * (shared ? share : 1);
    }
    return {need.host, need.device * copies};
}

Plan AgentsCase::prepare(const Context& context, Problems& problems) {
    compiled = {};
    compiled.space = domain.space;
    compiled.decomposition = domain.decomposition;
    compiled.soft_wall = domain.soft_wall;
    compiled.tolerance = *numerics.tolerance;
    compiled.rules_first = numerics.rules_first;
    compiled.before_1_14 = conventions == Conventions::physicell_1_13;
    compiled.attack_spring = attack_spring;
    require_time_units(drugs, problems, context.log);
    warn_of_late_doses(drugs, value_in({time.end, "min"}, "day").value(), context.log);
    fail_together(context.ranks, [&] {
        for (const auto& [name, keys] : types) {
            if (keys.plugin) keys.plugin->on(context.device);  // which throws unless it is compiled for that
        }
        compile_groups(*this, problems, context.log);
        compile_biology(*this, problems, context.log);
    });
    choose_steps(problems, context.log);
    plan_substances(problems, context.log);
    problems.raise();
    if (start_from && exists(*start_from / "summary.json")) {
        const Json summary = Json::parse(read_file(*start_from / "summary.json"), nullptr, false);
        const Json::json_pointer stored("/results/cells");
        if (summary.contains(stored) && summary[stored].is_number())
            compiled.initial_cells += summary[stored].get<double>();
    }

    using Snapshots = AgentsOutput::Snapshots;
    const double cells = compiled.initial_cells;
    lineage = compiled.lineage = lineage.value_or(cells <= 1e6);
    output.cells = output.cells.value_or(cells <= 1e5   ? Snapshots::all
                                         : cells <= 2e6 ? Snapshots::last
                                                        : Snapshots::none);
    for (const CompiledSubstance& substance : compiled.substances) {
        if (substance.keys.solver == Solver::lod &&
            substance.keys.diffusion * *time.diffusion_step > square(domain.voxel)) {
            context.log.note(
                "{} has the lod solver, to match PhysiCell. At this step it overstates gradients; \"implicit\" is "
                "closer to the equations.",
                substance.name);
        }
    }
    if (domain.decomposition && replicas == 1 &&
        static_cast<int>(Box{{}, *domain.decomposition}.size()) < context.ranks.size())
        context.log.warn("there are fewer boxes than ranks, so some ranks have no cells.");

    Plan plan;
    plan.memory = memory(context);
    plan.sizes = {{"cells", fmt::format("{:.0f}", cells)}};
    const Int3& n = domain.space.voxels;
    if (!substances.empty()) plan.sizes.emplace_back("voxels", fmt::format("{} x {} x {}", n[0], n[1], n[2]));
    plan.files = {"profile.csv", "timing.csv"};
    if (*output.cells != Snapshots::none) plan.files.insert(plan.files.end(), {"final_cells.csv", "cells.vtkhdf"});
    if (replicas > 1) plan.files.emplace_back("replicas.csv");
    if (*lineage) plan.files.emplace_back("lineage.csv");
    return plan;
}

std::unique_ptr<Job> AgentsCase::start(const Context& context) {
    return time_loop(make_simulation(*this, context), time.end, output, context.ranks);
}

}  // namespace vivace::agents
