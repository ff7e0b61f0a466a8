#include "vivace/core/text.hpp"
#include "vivace/models/agents/setup/compilation.hpp"
#include "vivace/models/agents/setup/drug_units.hpp"

namespace vivace::agents {
namespace {

/// The drug that a substance names, or that has its name; or null.
const Drug* drug_of(const std::string& name, DirichletKeys& dirichlet, Compilation& compilation) {
    const std::vector<Drug>& drugs = compilation.parameters.drugs;
    const auto found = std::ranges::find(drugs, dirichlet.drug.value_or(name), &Drug::name);
    if (found != drugs.end()) {
        dirichlet.drug = found->name;
        return &*found;
    }
    if (dirichlet.drug) {
        std::vector<std::string> names;
        std::ranges::transform(drugs, std::back_inserter(names), &Drug::name);
        compilation.problems.add("substance." + name + ".dirichlet.drug", "names no [[drug]]; {}",
                                 suggestion(*dirichlet.drug, names));
    }
    return nullptr;
}

void check_solver(const SubstanceKeys& keys, const std::string& path, const Space& space, const TimeKeys& time,
                  Problems& problems) {
    if (keys.step && keys.solver != Solver::implicit)
        problems.add(path + ".step", "is for the implicit solver; the others take time.diffusion_step.");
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
                     "needs faces: bounds that are not periodic, and three voxels or more along {}.", "xyz"[face / 2]);
        break;
    }
}

}  // namespace

void compile_substances(Compilation& compilation) {
    Parameters& parameters = compilation.parameters;
    CompiledModel& model = compilation.model;
    Problems& problems = compilation.problems;
    Log& log = compilation.context.log;
    const TimeKeys& time = parameters.time;
    const Space& space = model.space;
    const bool is_stored = is_stored_without_time_unit(problems.document());
    require_time_units(parameters, is_stored, problems, log);
    warn_of_late_doses(parameters.drugs, value_in({time.end, "min"}, "day").value(), log);
    for (auto& [name, keys] : parameters.substances) {
        const std::string path = "substance." + name;
        const Drug* drug = drug_of(name, keys.dirichlet, compilation);
        const double per_micromolar = drug != nullptr ? level_per_micromolar(keys, path, is_stored, problems, log) : 1;
        check_solver(keys, path, space, time, problems);
        const int every = multiple_of(keys.step.value_or(*time.phenotype_step), time.step);
        if (every == 0) problems.add(path + ".step", "must be a multiple of time.step, {} min.", time.step);
        model.substances.push_back(
            {.name = name, .keys = keys, .drug = drug, .per_micromolar = per_micromolar, .every = every});
    }
    for (std::size_t i = 0; i < parameters.drugs.size(); ++i) {
        if (std::ranges::count(model.substances, &parameters.drugs[i], &CompiledSubstance::drug) == 0)
            problems.add(fmt::format("drug[{}]", i),
                         "reaches no substance. Give one its name, or set that substance's dirichlet.drug.");
    }
    for (int axis = 0; axis < space.dimensions && space.is_periodic() && !model.substances.empty(); ++axis) {
        if (multiple_of(space.side(axis), space.voxel) == 0)
            return problems.add("domain.voxel", "must divide each side of a periodic domain.");
    }
}

}  // namespace vivace::agents
