#include "vivace/models/cardiac/solver.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/partition.hpp"

namespace vivace::cardiac {

std::pair<std::unique_ptr<Monodomain>, Safeguards> make_solver(const Tissue& tissue, const TissueNumerics& numerics,
                                                               Membranes membranes, const Context& context) {
    membranes.ids = tissue.ids();
    membranes.mass = tissue.mass();
    membranes.positions = tissue.positions();
    membranes.place = [&tissue](std::int32_t unknown) {
        return fmt::format("in {} {}, at {} mm", tissue.scheme() == Scheme::fv ? "element" : "node",
                           tissue.ids()[unknown], format_point(tissue.positions()[unknown]));
    };
    membranes.numerics = numerics;
    const auto in_precision = [&](auto real) {
        auto safe = make_safe_diffusion<decltype(real)>(tissue, partition(tissue, context.ranks), numerics,
                                                        membranes.dt, context);
        context.log.note("diffusion: {} sub-step(s), {:.2g}% added capacity", safe.safeguards.substeps,
                         100 * safe.safeguards.added_capacity);
        return std::pair{
            make_monodomain(std::move(safe.diffusion), safe.safeguards.substeps, std::move(membranes), context),
            safe.safeguards};
    };
    return numerics.precision == CellNumerics::Precision::single ? in_precision(float{}) : in_precision(double{});
}

void add_stimulus(Membranes& membranes, const Pulses& pulses, const std::vector<std::int32_t>& unknowns) {
    std::vector<Membranes::Class>& classes = membranes.classes;
    std::map<std::uint16_t, std::size_t> split;
    for (const std::int32_t unknown : unknowns) {
        const auto [child, is_new] = split.emplace(membranes.cell_class[unknown], classes.size());
        if (child->second > std::numeric_limits<std::uint16_t>::max())
            throw InputError("the stimuli and regions overlap in more than 65536 ways.");
        if (is_new)
            classes.emplace_back(Membranes::Class(classes[child->first])).stimuli.push_back(membranes.stimuli.size());
        membranes.cell_class[unknown] = static_cast<std::uint16_t>(child->second);
    }
    membranes.stimuli.push_back(pulses);
}

}  // namespace vivace::cardiac
