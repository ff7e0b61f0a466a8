#include "vivace/models/receptors/dynamics/laws.hpp"

#include <algorithm>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {
namespace {

template <class Matches> int first_rule(const System& system, const Matches& matches) {
    const auto found = std::ranges::find_if(system.rules, matches);
    return found == system.rules.end() ? -1 : static_cast<int>(found - system.rules.begin());
}

}  // namespace

template <class Precise> GatedLaw<Precise>::GatedLaw(const System& system, Columns& columns) {
    const Gated& given = system.gated.value();
    depth = given.depth;
    contact = system.contact(0, 0);
    cutoff = given.cutoff;
    inverse_cutoff = 1 / given.cutoff;
    bond_distance = given.bond_distance;
    const auto rule_of = [&](int pair) {
        return first_rule(system, [&](const Rule& one) { return system.binds(one, pair / 3, pair % 3); });
    };
    const auto sites_of = [](int pair) { return pair / 3 + 1; };
    rule = columns.make<std::int32_t>(9, rule_of);
    sites = columns.make<std::uint32_t>(9, sites_of);
    offset = columns.make<std::uint32_t>(9, [](int pair) { return pair == 0 ? half_turn : 0; });
    // The margin keeps rounding from closing a gate that is as wide as the sites are apart.
    gate = columns.make<Real>(
        9, [&](int pair) { return rule_of(pair) < 0 ? -1 : (given.gate + 1e-6) * sites_of(pair) / pi; });
    torque = columns.make<Real>(
        9, [&](int pair) { return rule_of(pair) < 0 ? 0 : 3 * std::numbers::sqrt3 * given.torque[pair % 3]; });
}

template <class Precise> PatchyLaw<Precise>::PatchyLaw(const System& system, Columns& columns) {
    std::vector<Species::Site> sites{{-1, 0}};
    std::vector<int> firsts;
    most_sites = 0;
    for (const Species& species : system.species) {
        firsts.push_back(species.sites.empty() ? 0 : static_cast<int>(sites.size()));
        sites.insert(sites.end(), species.sites.begin(), species.sites.end());
        most_sites = std::max(most_sites, static_cast<int>(species.sites.size()));
    }
    stiffness = system.stiffness;
    radius = columns.make<Real>(system.kinds(), [&](int s) { return system.species[s].radius; });
    first_site = columns.make<std::int32_t>(system.kinds(), [&](int s) { return firsts[s]; });
    last_site = columns.make<std::int32_t>(
        system.kinds(), [&](int s) { return firsts[s] + std::max<int>(std::ssize(system.species[s].sites) - 1, 0); });

    const int count = static_cast<int>(sites.size());
    const auto in_units = [](double angle) { return std::llround(angle * units_per_radian); };
    site_angle = columns.make<std::uint32_t>(count, [&](int s) { return in_units(sites[s].angle); });
    site_half_width =
        columns.make<std::uint32_t>(count, [&](int s) { return in_units(system.half_angle(sites[s].kind)); });
    site_kind = columns.make<std::int32_t>(count, [&](int s) { return sites[s].kind + 1; });

    site_kinds = static_cast<int>(system.site_kinds.size()) + 1;
    const auto number_of = [&](int pair) {
        return first_rule(system,
                          [&](const Rule& one) { return one.joins(pair / site_kinds - 1, pair % site_kinds - 1); });
    };
    const auto rule_of = [&](int pair) {
        return number_of(pair) < 0 ? Rule{"", {}, 0, 1, pi} : system.rules[number_of(pair)];
    };
    const int pairs = site_kinds * site_kinds;
    rule = columns.make<std::int32_t>(pairs, number_of);
    depth = columns.make<Real>(pairs, [&](int pair) { return rule_of(pair).depth; });
    inverse_range = columns.make<Real>(pairs, [&](int pair) { return 1 / rule_of(pair).range; });
    inverse_versine = columns.make<Real>(pairs, [&](int pair) { return 1 / (1 - std::cos(rule_of(pair).half_angle)); });
}

template struct GatedLaw<float>;
template struct GatedLaw<double>;
template struct PatchyLaw<float>;
template struct PatchyLaw<double>;

}  // namespace vivace::receptors
