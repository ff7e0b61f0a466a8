#include "vivace/models/receptors/system/keys.hpp"

#include <algorithm>
#include <cmath>

#include "vivace/core/text.hpp"
#include "vivace/models/receptors/system/affinity.hpp"

namespace vivace::receptors {
namespace {

constexpr int most_of_a_species = 500'000'000;
constexpr double molecules_per_nanomolar = 6.02214076e-4;  // per um^2, in a layer of 1 nm

void check_sites(const System& system, int s, Problems& problems) {
    const std::vector<Species::Site>& sites = system.species[s].sites;
    for (std::size_t a = 0; a < sites.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const double apart = std::abs(std::remainder(sites[a].angle - sites[b].angle, 2 * pi));
            const double widths = system.half_angle(sites[a].kind) + system.half_angle(sites[b].kind);
            if (apart > std::max(widths - 1e-9, 1e-9)) continue;
            problems.add(fmt::format("species[{}].sites", s),
                         "overlap: \"{}\" at {:g} and \"{}\" at {:g} degrees are {:g} apart, and their rules' half "
                         "angles add up to {:g}. Move them apart, or narrow half_angle.",
                         system.site_kinds[sites[b].kind], sites[b].angle / degree, system.site_kinds[sites[a].kind],
                         sites[a].angle / degree, apart / degree, widths / degree);
            return;
        }
    }
}

}  // namespace

int index_of(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

std::vector<std::string> species_names(const System& system) {
    std::vector<std::string> names(system.kinds());
    std::ranges::transform(system.species, names.begin(), &Species::name);
    return names;
}

std::optional<double> contact_of(const System& system, const Rule& rule) {
    std::optional<double> contact;
    for (int a = 0; a < system.kinds(); ++a) {
        for (int b = 0; b <= a; ++b) {
            if (!system.binds(rule, a, b)) continue;
            if (contact && std::abs(*contact - system.contact(a, b)) > 1e-9) return {};
            contact = system.contact(a, b);
        }
    }
    return contact;
}

void SystemKeys::MembraneKeys::declare(Keys& keys) {
    keys.add("size", size, "Width and height. By default the preset's, or the window of the start table.")
        .unit("nm")
        .above(0);
    keys.add("boundary", boundary, "What a particle meets at an edge.").choices({"periodic", "reflecting"});
}

void SystemKeys::CountKeys::declare(Keys& keys) {
    keys.add("monomer", of[0], "TNF receptor monomers; by default 192.").at_least(0).at_most(most_of_a_species);
    keys.add("dimer", of[1], "TNF receptor dimers; by default 2688.").at_least(0).at_most(most_of_a_species);
    keys.add("ligand", of[2], "TNF trimers; by default 2880.").at_least(0).at_most(most_of_a_species);
}

void SystemKeys::ForceKeys::declare(Keys& keys) {
    keys.add("stiffness", stiffness, "Without a preset: the energy of two discs on one spot, in kT; by default 200.")
        .above(0);
    keys.add("depth", depth, "With a preset: the depth of the well, in kT; by default 6.").above(0).changeable();
    keys.add("gate", gate, "With a preset: a site attracts within this angle; by default 60, or 90 if open.")
        .unit("deg")
        .above(0)
        .at_most(180);
    keys.add("torque", torque, "With a preset: keep the paper's strengths, or divide 1e4 by this case's counts.")
        .choices({"fixed", "per-count"});
}

void SystemKeys::SpeciesKeys::declare(Keys& keys) {
    keys.add("name", name, "For results, motifs and start tables.").required();
    keys.add("count", count, "Particles placed at random.").at_least(0).at_most(most_of_a_species);
    keys.add("density", density, "In place of a count.").unit("um^-2").at_least(0);
    keys.add("radius", radius, "Of the disc.").unit("nm").at_least(0.1).required();
    keys.add("diffusion", diffusion, "In the membrane; 0 anchors it. 1 nm^2/us is 1 um^2/s.")
        .unit("nm^2/us")
        .at_least(0)
        .changeable()
        .required();
    keys.add("rotational_diffusion", rotational_diffusion, "By default a sphere's: 3 diffusion / (4 radius^2).")
        .unit("1/us")
        .at_least(0)
        .changeable();
    keys.add("chains", chains, "The receptor chains that a microscope would count in it.").at_least(0).at_most(100);
    keys.add("sites", sites, "For each kind of site, its angles on the rim.").unit("deg").or_single();
}

void SystemKeys::SpeciesKeys::check(Problems& problems) {
    if (trimmed(name).empty()) problems.add("name", "must not be empty.");
    if (count && density) problems.add("density", "and count say the same thing. Give one of them.");
    if (!rotational_diffusion) rotational_diffusion = 3 * diffusion / (4 * radius * radius);
}

void SystemKeys::RuleKeys::declare(Keys& keys) {
    keys.add("sites", sites, "The two kinds of site that bind; they may be the same.").required();
    keys.add("depth", depth, "Of the well, in kT.").at_least(0).at_most(deepest_well).changeable();
    keys.add("kd", kd, "In place of a depth: the dissociation constant of two sites, in the membrane or in solution.")
        .unit("um^-2")
        .unit("nM")
        .above(0)
        .changeable();
    keys.add("height", height, "Of the layer that the sites are confined to; for a kd in solution.")
        .unit("nm")
        .above(0);
    keys.add("range", range, "Of the well, beyond contact.").unit("nm").above(0);
    keys.add("half_angle", half_angle, "A site binds within this angle of its direction.")
        .unit("deg")
        .at_least(1)
        .at_most(180);
}

void SystemKeys::RuleKeys::check(Problems& problems) const {
    if (depth.has_value() == kd.has_value()) problems.add("", "needs either a depth or a kd.");
    const bool in_solution = kd && kd->unit == "nM";
    if (in_solution && !height) {
        problems.add("kd",
                     "is a concentration in solution, which does not say how strongly molecules bind in a membrane. "
                     "Give it per area, such as \"50 um^-2\", or add the height of the layer that confines the "
                     "sites, such as height = \"10 nm\".");
    }
    if (height && !in_solution) problems.add("height", "is only for a kd in solution, such as \"5 nM\".");
}

void SystemKeys::MotifKeys::declare(Keys& keys) {
    keys.add("name", name, "For results.").required();
    keys.add("center", center, "A particle of this species counts if it has enough partners.").required();
    keys.add("partner", partner, "Their species.").required();
    keys.add("at_least", at_least, "How many are enough.").at_least(1);
}

void SystemKeys::declare(Keys& keys) {
    keys.add("preset", preset, "The model of Braun et al. (2012), in place of species and rules.")
        .choices({"tnf-2012", "tnf-2012-open"});
    keys.add("membrane", membrane, "The patch that is simulated.");
    keys.add("counts", counts, "A preset's particles that are placed at random.");
    keys.add("forces", forces, "Constants of the force law.");
    keys.add("species", species, "The kinds of molecule.");
    keys.add("rule", rules, "Which sites bind.");
    keys.add("motif", motifs, "Shapes that signal. A preset has signal_competent: a dimer with two ligands.");
}

void SystemKeys::check(Problems& problems) const {
    const auto refuse = [&](const char* key, bool given) {
        if (given)
            problems.add(key, "{}", preset ? "does not go with a preset, which has its own." : "needs a preset.");
    };
    if (preset) {
        refuse("species", !species.empty());
        refuse("rule", !rules.empty());
        refuse("forces.stiffness", forces.stiffness.has_value());
        return;
    }
    if (species.empty()) problems.add("", "needs a preset, such as \"tnf-2012\", or some [[species]].");
    refuse("counts", counts.has_value());
    refuse("forces.depth", forces.depth.has_value());
    refuse("forces.gate", forces.gate.has_value());
    refuse("forces.torque", forces.torque.has_value());
}

System SystemKeys::build(bool has_table, Problems& problems, Log& log) {
    System system = preset ? from_preset(has_table) : from_species(has_table, problems);
    system.membrane = {membrane.size.value(), membrane.boundary};
    for (std::size_t r = 0; r < rules.size(); ++r) add_rule(system, r, problems, log);
    for (std::size_t m = 0; m < motifs.size(); ++m) add_motif(system, m, problems, log);
    for (int s = 0; s < std::ssize(species); ++s) check_sites(system, s, problems);
    problems.raise();
    return system;
}

System SystemKeys::from_preset(bool has_table) {
    System system = tnf_2012();
    if (!membrane.size) membrane.size = system.membrane.size;
    if (!counts) counts.emplace();
    for (int s = 0; s < 3; ++s) {
        counts->of[s] = counts->of[s].value_or(has_table ? 0 : system.species[s].count);
        system.species[s].count = *counts->of[s];
    }
    forces.depth = forces.depth.value_or(system.gated->depth);
    forces.gate = forces.gate.value_or(preset == Preset::tnf_2012 ? 60 : 90);
    forces.torque = forces.torque.value_or(ForceKeys::Torque::fixed);
    system.gated->depth = *forces.depth;
    system.gated->gate = *forces.gate * degree;
    return system;
}

void SystemKeys::scale_torques(System& system) const {
    if (forces.torque != ForceKeys::Torque::per_count) return;
    for (int s = 0; s < 3; ++s)
        system.gated->torque[s] = system.species[s].count > 0 ? 1e4 / system.species[s].count : 0;
}

System SystemKeys::from_species(bool has_table, Problems& problems) {
    if (!membrane.size)
        problems.add("membrane.size", "is missing. Give a width and a height, such as [\"1 um\", \"1 um\"].");
    problems.raise();
    System system;
    forces.stiffness = system.stiffness = forces.stiffness.value_or(system.stiffness);
    for (const SpeciesKeys& given : species) {
        const std::string key = fmt::format("species[{}]", system.kinds());
        if (index_of(species_names(system), given.name) >= 0) problems.add(key + ".name", "is used twice.");
        if (!given.count && !given.density && !has_table) problems.add(key, "needs a count or a density.");
        const double by_density =
            std::round(given.density.value_or(0) * 1e-6 * (*membrane.size)[0] * (*membrane.size)[1]);
        if (by_density > most_of_a_species)
            problems.add(key + ".density", "gives {:.3g} particles, which is too many.", by_density);
        problems.raise();
        system.species.push_back({given.name, given.count.value_or(static_cast<int>(by_density)), given.radius,
                                  given.diffusion, *given.rotational_diffusion, given.chains});
        for (const auto& [kind, angles] : given.sites) {
            for (const double angle : angles) {
                if (index_of(system.site_kinds, kind) < 0) system.site_kinds.push_back(kind);
                system.species.back().sites.push_back(
                    {index_of(system.site_kinds, kind), std::fmod(angle, 360) * degree});
            }
        }
    }
    return system;
}

void SystemKeys::add_rule(System& system, std::size_t number, Problems& problems, Log& log) const {
    const RuleKeys& given = rules[number];
    const std::string key = fmt::format("rule[{}]", number);
    Rule rule{
        given.sites[0] + "-" + given.sites[1], {}, given.depth.value_or(0), given.range, given.half_angle * degree};
    for (int end = 0; end < 2; ++end) {
        rule.kinds[end] = index_of(system.site_kinds, given.sites[end]);
        if (rule.kinds[end] >= 0) continue;
        return problems.add(key + ".sites", "names \"{}\", but no species has such a site{}", given.sites[end],
                            system.site_kinds.empty() ? "." : "; " + suggestion(given.sites[end], system.site_kinds));
    }
    for (const Rule& earlier : system.rules) {
        if (earlier.joins(rule.kinds[0], rule.kinds[1]) || earlier.name == rule.name)
            return problems.add(key + ".sites", "already have a rule, {}.", earlier.name);
    }
    const std::optional<double> contact = contact_of(system, rule);
    if (given.kd && !contact) {
        return problems.add(key + ".kd",
                            "would mean another depth for each pair of radii that carry these sites. "
                            "Give a depth, or give each species' site a name and a rule of its own.");
    }
    if (given.kd) {
        const double kd = given.kd->value * (given.height ? molecules_per_nanomolar * *given.height : 1);
        const std::optional<double> depth = depth_for(1e6 / kd, rule, *contact, system.stiffness);
        const auto kd_at = [&](double well) {
            rule.depth = well;
            return 1e6 / association_constant(rule, *contact, system.stiffness);
        };
        if (!depth) {
            return problems.add(key + ".kd",
                                "is {:.3g} um^-2, but sites of this shape reach only from {:.3g} to {:.3g}.", kd,
                                kd_at(deepest_well), kd_at(0));
        }
        rule.depth = *depth;
    }
    bool takes_several = false;
    for (int a = 0; a < system.kinds(); ++a) {
        for (int b = 0; b <= a; ++b) {
            const double widest = std::asin(system.contact(a, b) / (2 * (system.contact(a, b) + rule.range)));
            takes_several = takes_several || (system.binds(rule, a, b) && rule.half_angle >= widest);
        }
    }
    if (takes_several)
        log.warn("The sites of the rule {} are wide or far-reaching enough to bind two partners at once.", rule.name);
    system.rules.push_back(rule);
}

void SystemKeys::add_motif(System& system, std::size_t number, Problems& problems, Log& log) const {
    const MotifKeys& given = motifs[number];
    const std::vector<std::string> names = species_names(system);
    const auto find = [&](const char* key, const std::string& name) {
        if (index_of(names, name) < 0)
            problems.add(fmt::format("motif[{}].{}", number, key), "names no species; {}", suggestion(name, names));
        return index_of(names, name);
    };
    if (std::ranges::find(system.motifs, given.name, &Motif::name) != system.motifs.end())
        problems.add(fmt::format("motif[{}].name", number), "is used twice.");
    const Motif motif{given.name, find("center", given.center), find("partner", given.partner), given.at_least};
    system.motifs.push_back(motif);
    if (preset || motif.center < 0 || motif.partner < 0) return;
    const auto binds_partner = [&](const Species::Site& own) {
        return std::ranges::any_of(system.species[motif.partner].sites, [&](const Species::Site& other) {
            return std::ranges::any_of(system.rules,
                                       [&](const Rule& rule) { return rule.joins(own.kind, other.kind); });
        });
    };
    const auto sites = std::ranges::count_if(system.species[motif.center].sites, binds_partner);
    if (sites >= motif.at_least) return;
    log.warn("the motif \"{}\" needs {} of {}, but {} has {} site(s) that a rule lets bind it, so expect none.",
             motif.name, motif.at_least, given.partner, given.center, sites);
}

}  // namespace vivace::receptors
