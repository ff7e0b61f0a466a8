#include "vivace/models/cardiac/monodomain/solver.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"

namespace vivace::cardiac {
namespace {

/// It outlives the tissue.
std::function<std::string(std::size_t)> places_of(const Discretization& tissue,
                                                  std::span<const std::int32_t> unknowns) {
    std::vector<std::pair<std::int32_t, std::array<float, 3>>> places(unknowns.size());
    for (std::size_t row = 0; row < places.size(); ++row) {
        places[row].first = tissue.ids()[unknowns[row]];
        std::ranges::copy(tissue.positions()[unknowns[row]], places[row].second.begin());
    }
    return [places = std::move(places), kind = tissue.scheme() == Scheme::fv ? "element" : "node"](std::size_t row) {
        const auto& [id, at] = places[row];
        return fmt::format("in {} {}, at {} mm", kind, id, format_point(Vec3{{at[0], at[1], at[2]}}));
    };
}

}  // namespace

std::pair<std::unique_ptr<Monodomain>, Safeguards> make_solver(const Discretization& tissue,
                                                               const TissueNumerics& numerics,
                                                               MonodomainProblem problem, const Context& context) {
    problem.ids = tissue.ids();
    problem.mass = tissue.mass();
    problem.positions = tissue.positions();
    problem.numerics = numerics;
    const auto in_precision = [&](auto real) {
        auto safe = make_safe_diffusion<decltype(real)>(tissue, partition(tissue, context.ranks), numerics, problem.dt,
                                                        context);
        context.log.note("diffusion: {} sub-step(s), {:.2g}% added capacity", safe.safeguards.substeps,
                         100 * safe.safeguards.added_capacity);
        problem.place = places_of(tissue, safe.diffusion.unknowns());
        return std::pair{
            make_monodomain(std::move(safe.diffusion), safe.safeguards.substeps, std::move(problem), context),
            safe.safeguards};
    };
    return numerics.precision == Precision::single ? in_precision(float{}) : in_precision(double{});
}

void add_stimulus(MonodomainProblem& problem, const Pulses& pulses, const std::vector<std::int32_t>& unknowns) {
    std::vector<MonodomainProblem::Class>& classes = problem.classes;
    std::map<std::uint16_t, std::size_t> split;
    for (const std::int32_t unknown : unknowns) {
        const auto [child, is_new] = split.emplace(problem.cell_class[unknown], classes.size());
        if (child->second > std::numeric_limits<std::uint16_t>::max())
            throw InputError("the stimuli and regions overlap in more than 65536 ways.");
        if (is_new)
            classes.emplace_back(MonodomainProblem::Class(classes[child->first]))
                .stimuli.push_back(problem.stimuli.size());
        problem.cell_class[unknown] = static_cast<std::uint16_t>(child->second);
    }
    problem.stimuli.push_back(pulses);
}

}  // namespace vivace::cardiac
