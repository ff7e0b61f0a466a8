#include "vivace/models/cardiac/tasks/varp/ablation.hpp"

#include "vivace/models/cardiac/tasks/varp/isthmus.hpp"

namespace vivace::cardiac {

void to_json(Json& json, const Lesion& lesion) { json = {lesion.site, lesion.isthmus, lesion.at, lesion.elements}; }

void from_json(const Json& json, Lesion& lesion) { lesion = {json.at(0), json.at(1), json.at(2), json.at(3)}; }

std::vector<Lesion> plan_lesions(const Discretization& tissue, std::span<const SiteFindings> sites,
                                 const AblationKeys& keys) {
    std::vector<Lesion> lesions;
    std::vector<bool> is_ablated(tissue.mesh().elements());
    const auto is_left = [&](std::size_t unknown) {
        return !std::ranges::all_of(elements_of(tissue, unknown), [&](std::int32_t e) { return is_ablated[e]; });
    };
    for (std::size_t site = 0; site < sites.size(); ++site) {
        const Trial* trial = sites[site].record.inducing();
        if (trial == nullptr) continue;
        const std::vector<float> phases = tabulate(tissue.device(), tissue.unknowns(), [&](std::size_t unknown) {
            return is_left(unknown) ? sites[site].circuit[unknown] : NAN;
        });
        for (const Isthmus& isthmus : find_isthmuses(tissue, phases, trial->cycle_length, keys.block)) {
            std::vector<std::int32_t> elements = elements_around(tissue, isthmus.unknowns, isthmus.points, keys.radius);
            std::erase_if(elements, [&](std::int32_t element) { return is_ablated[element]; });
            for (const std::int32_t element : elements) is_ablated[element] = true;
            Vec3 center{};
            for (const Vec3& point : isthmus.points) center += (1 / static_cast<double>(isthmus.points.size())) * point;
            const Vec3 at =
                std::ranges::min(isthmus.points, {}, [&](const Vec3& point) { return norm(point - center); });
            lesions.push_back({.site = site, .isthmus = isthmus.area, .at = at, .elements = std::move(elements)});
        }
    }
    return lesions;
}

}  // namespace vivace::cardiac
