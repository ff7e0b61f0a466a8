#include "vivace/models/cardiac/tasks/varp/setup.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/setup/sites.hpp"

namespace vivace::cardiac {
namespace {

/// Why a point is no place to pace; or nothing, if it is in conducting tissue or on its surface.
std::string objection_to(const Substrate& substrate, const Vec3& point) {
    const Discretization& tissue = substrate.tissue();
    const Mesh& mesh = tissue.mesh();
    std::array<double, 2> nearest{1e300, 1e300};  // element that does not conduct, and that does
    std::array<std::size_t, 2> element{};
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        const int kind = tissue.conducts(e) ? 1 : 0;
        if (const double distance = norm(mesh.centroid(e) - point); distance < nearest[kind]) {
            nearest[kind] = distance;
            element[kind] = e;
        }
    }
    if (nearest[1] <= mesh.mean_edge(element[1])) return "";
    if (nearest[0] > mesh.mean_edge(element[0])) return "is off the mesh";
    if (std::ranges::count(substrate.ablated(), element[0]) > 0) return "is in a lesion";
    return fmt::format("is in scar: tag {} does not conduct there", mesh.tags[element[0]]);
}

std::vector<bool> far_from(const Site& site, const Discretization& tissue, double distance, Device device) {
    const std::vector<Vec3>& positions = tissue.positions();
    double reach = 0;
    for (const std::int32_t unknown : site.unknowns) reach = std::max(reach, norm(positions[unknown] - site.center));
    std::vector<std::uint8_t> far(positions.size());
    const auto mark = [&](std::size_t i) {
        const auto is_near = [&](std::int32_t own) { return norm(positions[own] - positions[i]) < distance; };
        far[i] = norm(positions[i] - site.center) >= reach + distance || std::ranges::none_of(site.unknowns, is_near);
    };
    parallel_for(device, far.size(), mark, 4096);
    return {far.begin(), far.end()};
}

void add_site(VarpSetup& setup, const SiteKeys& keys, const std::string& key, Device device, Problems& problems) {
    const Discretization& tissue = setup.tissue();
    const Protocol& protocol = setup.keys.protocol;
    Site site{keys.name.value(), {}, {}, {}};
    const std::string called = fmt::format("\"{}\"", excerpt(site.name));
    const double radius = keys.radius.value_or(protocol.stimulus.radius.value());
    if (keys.nodes) {
        Place selection;
        selection.nodes = keys.nodes;
        site.unknowns = select_unknowns(tissue, selection);
        if (site.unknowns.empty()) {
            return problems.add(key, "{} selects nothing that conducts: its nodes are in scar{}.", called,
                                tissue.scheme() == Scheme::fv ? ", or no tetrahedron has all four among them" : "");
        }
        for (const std::int32_t unknown : site.unknowns)
            site.center += (1.0 / static_cast<double>(site.unknowns.size())) * tissue.positions()[unknown];
    } else {
        const std::optional<Vec3> center =
            keys.at ? keys.at : standard_site(keys.standard.value(), setup.substrate.anatomy().value(), tissue);
        if (!center) {
            return problems.add(
                key, "{} has no conducting inner wall to lie on. A right ventricle needs anatomy.right_endo.", called);
        }
        site.center = *center;
        if (const std::string objection = keys.at ? objection_to(setup.substrate, *center) : ""; !objection.empty()) {
            return problems.add(key, "{} at {} {}. The nearest conducting tissue is at {} mm.", called,
                                format_point(*center), objection,
                                format_point(tissue.positions()[nearest_unknowns(tissue, *center)[0]]));
        }
        site.unknowns = unknowns_near(tissue, *center, radius);
        if (site.unknowns.empty()) {
            return problems.add(key, "{} selects nothing: its radius is {} mm, and the mesh's mean edge {:.3g} mm.",
                                called, radius, tissue.mean_edge());
        }
    }
    site.is_far = far_from(site, tissue, protocol.capture_distance, device);
    if (std::ranges::count(site.is_far, true) == 0)
        problems.add("protocol.capture_distance", "is more than any tissue is from the site {}.", called);
    setup.sites.push_back(std::move(site));
}

/// A pulse that covers too few nodes loses capture long before the tissue is refractory.
void settle_protocol(Protocol& protocol, const Discretization& tissue, TrialBeats& trial, double dt) {
    constexpr double usual_radius = 2;  // mm
    constexpr double fewest_edges = 2.5;
    const double coarse_radius = tissue.scheme() == Scheme::fem ? fewest_edges * tissue.mean_edge() : 0;
    if (!protocol.stimulus.radius)
        protocol.stimulus.radius = std::max(usual_radius, std::round(100 * coarse_radius) / 100);

    Protocol::Premature& premature = protocol.premature;
    if (premature.shortest) return;
    double shortest = 250;
    if (!protocol.exhaustive) {
        const std::vector<TrialBeat>& beats = trial.at(dt);
        shortest = std::floor(std::ranges::min(beats, {}, &TrialBeat::duration).duration / 20) * 10;
    }
    shortest = std::max({shortest, Protocol::least_interval, 2 * protocol.stimulus.duration});
    premature.shortest = std::min(shortest, premature.longest);
}

}  // namespace

VarpSetup set_up_study(VarpKeys& keys, const Context& context, Plan& plan, Problems& problems) {
    const bool given = !keys.sites.empty();
    const bool standard =
        !given || std::ranges::any_of(keys.sites, [](const SiteKeys& site) { return site.standard.has_value(); });
    TrialBeats trial = try_cells(keys, keys.time.step, keys.thresholds, "thresholds", context, problems);
    // The tissue at rest, the two saved states and the branches each keep two beats: the second shows the circuit's
    // exit.
    const Substrate::Use use{.dt = keys.time.step,
                             .thresholds = keys.thresholds,
                             .kept_beats = 2,
                             .copies = 3 + keys.together(context.device),
                             .parts = 1,
                             .needs_anatomy = standard ? "a standard site" : ""};
    VarpSetup setup{.keys = keys, .substrate = {keys, use, context, plan, problems}};
    keys.medication.warn(context.log);
    settle_protocol(keys.protocol, setup.tissue(), trial, keys.time.step);
    if (!given) {
        for (const std::string& name : standard_site_names(!setup.substrate.anatomy().value().right_endo.empty()))
            keys.sites.push_back({.name = name, .standard = name, .at = {}, .radius = {}, .nodes = {}});
    }
    for (std::size_t i = 0; i < keys.sites.size(); ++i)
        add_site(setup, keys.sites[i], given ? fmt::format("site[{}]", i) : "site", context.device, problems);
    if (context.ranks.size() > std::ssize(keys.sites))
        context.log.warn("each rank paces whole sites, so only {} of the {} have work.", keys.sites.size(),
                         context.ranks.size());
    plan.sizes.emplace_back("sites", std::to_string(keys.sites.size()));
    plan.disk = setup.substrate.mesh_file_bytes() + 2 * setup.substrate.checkpoint_bytes();
    plan.files = {"trials.csv", "ecg.csv", "circuits.vtkhdf", "lesions.vtx"};
    return setup;
}

MonodomainProblem VarpSetup::problem(const LocalRows& rows, const Context& context) const {
    MonodomainProblem result = substrate.problem(rows, context);
    for (const Site& site : sites) result.add_stimulus(keys.pulses(0, 0), site.unknowns);
    return result;
}

VarpSetup VarpSetup::ablated(std::span<const std::int32_t> elements, const Context& context) const {
    const Document none("", "ablation");
    Problems problems(none);
    VarpSetup after = *this;
    after.substrate.ablate(elements, context, problems);
    const Discretization& left = after.tissue();
    const std::vector<std::int32_t> numbers = tissue().numbers_in(left);
    for (std::size_t i = 0; i < sites.size(); ++i) {
        Site& site = after.sites[i];
        for (std::int32_t& unknown : site.unknowns) unknown = numbers[unknown];
        if (std::ranges::min(site.unknowns) < 0) {
            site.center = left.positions()[nearest_unknowns(left, site.center)[0]];
            site.unknowns =
                unknowns_near(left, site.center, keys.sites[i].radius.value_or(keys.protocol.stimulus.radius.value()));
        }
        site.is_far = far_from(site, left, keys.protocol.capture_distance, context.device);
    }
    return after;
}

}  // namespace vivace::cardiac
