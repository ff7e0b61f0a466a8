#include "vivace/models/cardiac/setup/mesh_checks.hpp"

#include "vivace/core/text.hpp"

namespace vivace::cardiac {

void check_directions(const Discretization& tissue, const Diffusivities& diffusivities, Problems& problems) {
    for (std::size_t region = 0; region < diffusivities.size(); ++region) {
        const Vec3& d = diffusivities[region];
        const std::string name = fmt::format("region[{}]", region);
        if (d[1] != d[0] && !tissue.has_fibers()) {
            problems.add(name,
                         "conducts differently along and across the fibers, but the mesh has none. Give [fibers], "
                         "mesh.fiber, or one number for all directions.");
        } else if (d[2] != d[1] && !tissue.has_sheets()) {
            problems.add(name, "conducts differently normal to the sheets, but the mesh has none.");
        }
    }
}

void warn_of_mesh(const SharedInput<Discretization>& tissue, std::span<const Region> regions,
                  const Diffusivities& diffusivities, const Context& context) {
    Log& log = context.log;
    if (tissue->mean_edge() < 0.02 || tissue->mean_edge() > 2) {
        const Bounds bounds = bounds_of(tissue->mesh().points);
        log.warn(
            "the mesh's mean edge is {:.3g} mm and its size {} mm. Edges of 0.02 to 2 mm are usual: is mesh.unit "
            "right?",
            tissue->mean_edge(), format_point(bounds.high - bounds.low));
    }
    for (std::size_t region = 0; region < regions.size(); ++region) {
        const Vec3& d = diffusivities[region];
        const double finest =
            3 * std::sqrt(tissue->mesh().corners == 2 ? d[0] : std::ranges::min(d));  // the spread in 1 ms
        if (tissue->mean_edge(region) <= finest || regions[region].velocity) continue;
        log.warn(
            "the mesh is too coarse for region[{}]: its mean edge is {:.3g} mm, and its conductivity needs {:.3g} mm "
            "or less. The wave may be slow, or stop; a velocity in place of the conductivity makes up for that.",
            region, tissue->mean_edge(region), finest);
    }
    if (tissue->without_fiber() > 0)
        log.warn("{} elements have a zero fiber, which marks a bath, and do not conduct.", tissue->without_fiber());
    const std::size_t pieces = *prepare_once(context, {tissue.id}, [&] { return tissue->count_pieces(); });
    if (pieces > 1) {
        log.warn("the conducting tissue is in {} pieces that share no {}; a wave cannot pass between them.", pieces,
                 tissue->scheme() == Scheme::fv ? "face" : "node");
    }
}

}  // namespace vivace::cardiac
