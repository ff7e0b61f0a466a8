#include "vivace/models/agents/physicell/import.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/physicell/settings.hpp"
#include "vivace/models/agents/setup/tables.hpp"

namespace vivace::agents {
namespace {

Json import_domain(const Settings& settings) {
    const pugi::xml_node domain = settings.root().child("domain");
    if (!domain) throw InputError("{} has no <domain>.", settings.file().string());
    const double voxel = settings.required_number(domain, "dx");
    const bool is_flat = Settings::is_true(domain.child("use_2D"));
    Json keys{{"min", {}}, {"max", {}}, {"voxel", voxel}};
    for (const std::string axis : {"x", "y", "z"}) {
        if (axis == "z" && is_flat) break;
        keys["min"].push_back(settings.required_number(domain, (axis + "_min").c_str()));
        keys["max"].push_back(settings.required_number(domain, (axis + "_max").c_str()));
    }
    const double depth = settings.number(domain.child("dz")).value_or(voxel);
    if (is_flat && depth != voxel) keys["thickness"] = depth;
    for (const std::string edge : {"dy", "dz"}) {
        if (edge == "dz" && is_flat) break;
        if (settings.number(domain.child(edge.c_str())).value_or(voxel) != voxel)
            settings.leave_out(domain.child(edge.c_str()), "voxels that are not cubes; dx is used");
    }
    keys["soft_wall"] = settings.option("virtual_wall_at_domain_edge");
    return keys;
}

/// PhysiCell rounds its two slower clocks to whole steps of the diffusion. Ours must also nest, so the step of the
/// mechanics, on which a result depends least, is shortened until it goes into that of the phenotype.
Json import_time(const Settings& settings) {
    const pugi::xml_node overall = settings.root().child("overall");
    const auto step_of = [&](const char* tag, double usual) {
        const double step = settings.number(overall.child(tag)).value_or(usual);
        if (step <= 0) throw InputError("{}: <{}> must be above 0.", settings.where(overall.child(tag)), tag);
        return step;
    };
    const double diffusion = step_of("dt_diffusion", 0.01);
    const auto diffusion_steps = [&](double step) { return std::clamp(std::round(step / diffusion), 1.0, 1e8); };
    const auto minutes = [&](double steps) { return *parse_number<double>(fmt::format("{:.12g}", steps * diffusion)); };
    const double phenotype = diffusion_steps(step_of("dt_phenotype", 6));
    const int mechanics = largest_divisor(static_cast<int>(phenotype), diffusion_steps(step_of("dt_mechanics", 0.1)));
    return {{"end", settings.required_number(settings.root(), "overall/max_time")},
            {"step", minutes(mechanics)},
            {"diffusion_step", diffusion},
            {"phenotype_step", minutes(phenotype)}};
}

/// For a list that `node` has just added to. Each type gets a behavior for each name, so they must stay few and short.
void check_names(const Settings& settings, pugi::xml_node node, const std::vector<std::string>& names,
                 const char* kind) {
    if (names.size() > limits::imported_kinds)
        throw InputError("{}: there are more than {} {}.", settings.where(node), limits::imported_kinds, kind);
    if (names.back().size() > limits::name_bytes)
        throw InputError("{}: the name is longer than {} letters.", settings.where(node), limits::name_bytes);
}

Json import_substances(const Settings& settings) {
    const pugi::xml_node setup = settings.root().child("microenvironment_setup");
    Json substances = Json::object();
    // PhysiCell holds no face at all unless some substance has its main switch on.
    bool holds_faces = false;
    for (const pugi::xml_node variable : setup.children("variable"))
        holds_faces = holds_faces || Settings::is_enabled(variable.child("Dirichlet_boundary_condition"));
    std::vector<std::string> names;
    for (const pugi::xml_node variable : setup.children("variable")) {
        names.emplace_back(variable.attribute("name").value());
        check_names(settings, variable, names, "substances");
        Json keys{{"diffusion", settings.required_number(variable, "physical_parameter_set/diffusion_coefficient")}};
        settings.copy(variable.first_element_by_path("physical_parameter_set/decay_rate"), keys, "decay");
        settings.copy(variable.child("initial_condition"), keys, "initial");
        if (const std::string unit = variable.attribute("units").value(); !unit.empty() && unit != "dimensionless")
            keys["unit"] = unit;
        Json faces = Json::object();
        const pugi::xml_node all = variable.child("Dirichlet_boundary_condition");
        for (const char* face : DirichletKeys::face_names) {
            const pugi::xml_node own =
                variable.child("Dirichlet_options").find_child_by_attribute("boundary_value", "ID", face);
            if (Settings::is_enabled(own ? own : all)) faces[face] = settings.number(own ? own : all).value_or(0);
        }
        if (holds_faces && !faces.empty()) keys["dirichlet"] = faces;
        keys["solver"] = "lod";
        substances[names.back()] = keys;
    }
    const pugi::xml_node options = setup.child("options");
    for (const auto& [name, what] : {std::pair{"initial_condition", "initial levels from a file"},
                                     {"dirichlet_nodes", "fixed voxels from a file"}}) {
        if (Settings::is_enabled(options.child(name))) settings.leave_out(options.child(name), what);
    }
    return substances;
}

/// PhysiCell's paths start at the project's folder, which is usually the one above the settings.
std::string project_file(const Settings& settings, pugi::xml_node node, Log& log) {
    const std::filesystem::path here = absolute(settings.file()).parent_path();
    const auto part = [&](const char* tag) {
        std::string text(trimmed(node.child_value(tag)));
        std::ranges::replace(text, '\\', '/');  // as Windows writes them
        return std::filesystem::path(text);
    };
    const std::filesystem::path name = part("filename");
    const std::filesystem::path path = part("folder") / name;
    for (const std::filesystem::path& place : {here / path, here / ".." / path, here / name.filename()}) {
        if (std::error_code unreadable; exists(place, unreadable)) return place.lexically_normal().string();
    }
    log.warn("{}: {} was not found. Copy it beside the settings, or correct the case.", settings.where(node),
             path.string());
    return (here / name.filename()).string();
}

Vocabulary imported_vocabulary(const Settings& settings, const Json& substances) {
    std::vector<std::string> names;
    std::vector<std::string> types;
    std::vector<std::string> customs;
    for (const auto& [name, keys] : substances.items()) names.push_back(name);
    for (const pugi::xml_node node : settings.root().child("cell_definitions").children("cell_definition")) {
        types.emplace_back(node.attribute("name").value());
        for (const pugi::xml_node variable : node.child("custom_data").children()) {
            if (std::ranges::count(customs, variable.name()) == 0) customs.emplace_back(variable.name());
            check_names(settings, variable, customs, "custom variables");
        }
        check_names(settings, node, types, "cell definitions");
    }
    if (types.empty())
        throw InputError("{} has no <cell_definition>. Its cells are defined in C++, and cannot be imported.",
                         settings.file().string());
    return {names, types, customs, settings.is_before_1_14()};
}

/// Returns the rules that could be read.
std::vector<StatedRule> import_rules(const Settings& settings, const Vocabulary& vocabulary, Json& keys, Log& log) {
    std::vector<StatedRule> rules;
    auto type = keys["type"].begin();
    for (const pugi::xml_node ruleset :
         settings.root().first_element_by_path("cell_rules/rulesets").children("ruleset")) {
        if (!Settings::is_enabled(ruleset)) continue;
        if (keys.contains("rules_file") && type == keys["type"].end()) {
            settings.leave_out(ruleset, "further files of rules; join them");
            break;
        }
        const std::string file = project_file(settings, ruleset, log);
        if (keys.contains("rules_file")) {
            (*type++)["rules_file"] = file;
        } else {
            keys["rules_file"] = file;
            type = keys["type"].begin();
        }
        try {
            if (std::error_code unreadable; std::filesystem::exists(file, unreadable))
                std::ranges::copy(read_rules(file, vocabulary), std::back_inserter(rules));
        } catch (const InputError& error) {
            log.warn("the case will not run until this is changed: {}", error.what());
        }
    }
    return rules;
}

/// Since 1.14 an attacker is tied to its target by one of the springs, unless those are switched off.
void import_attack_spring(const Settings& settings, const Vocabulary& vocabulary, const std::vector<StatedRule>& rules,
                          Json& keys) {
    const auto is_attack = [&](const StatedRule& stated) {
        for (int type = 0; type < vocabulary.number().types; ++type) {
            if (stated.behavior == vocabulary.number().of(behavior::attack, type)) return true;
        }
        return false;
    };
    const bool attacks = settings.has("cell_definitions/*/phenotype/cell_interactions/attack_rates/*[. > 0]") ||
                         std::ranges::any_of(rules, is_attack);
    if (settings.is_before_1_14() || settings.option("disable_automated_spring_adhesions")) {
        keys["attack_spring"] = 0;
    } else if (attacks) {
        for (const pugi::xml_node type : settings.root().child("cell_definitions").children("cell_definition")) {
            const pugi::xml_node node = type.first_element_by_path("phenotype/mechanics/attachment_elastic_constant");
            if (!keys.contains("attack_spring")) keys["attack_spring"] = settings.number(node).value_or(0.01);
            if (settings.number(node).value_or(keys["attack_spring"]) != keys["attack_spring"])
                return settings.leave_out(node, "springs of unlike stiffness in attacks; the first type's is used");
        }
    }
}

std::string letters_of(std::string_view name) {
    std::string letters = lowercase(name);
    std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return letters;
}

/// The parameter `number_of_TYPE`, if there is one. A tag cannot hold a name such as "CD8+ T cell", so where the
/// project is known to scatter its cells, only letters and digits count.
pugi::xml_node own_number(pugi::xml_node parameters, const std::string& type, bool scatters) {
    const auto named = [&](const auto& spelled) {
        const std::string wanted = spelled("number_of_" + type);
        return parameters.find_child([&](pugi::xml_node parameter) {
            const std::string name = spelled(parameter.name());
            return std::string_view(parameter.name()) != "number_of_cells" && (name == wanted || name == wanted + "s");
        });
    };
    const pugi::xml_node exact = named([](std::string name) { return name; });
    return exact || !scatters ? exact : named(letters_of);
}

/// Only the template project's code gives `number_of_cells` a meaning; the sample projects' follows one pattern.
void import_user_parameters(const Settings& settings, const Vocabulary& vocabulary, Json& cells, Log& log) {
    const pugi::xml_node parameters = settings.root().child("user_parameters");
    const pugi::xml_node general = parameters.child("number_of_cells");
    const auto count_in = [&](pugi::xml_node node) { return std::llround(settings.number(node).value_or(0)); };
    std::set<pugi::xml_node> used{general};
    for (const std::string& type : vocabulary.types()) {
        const pugi::xml_node own = own_number(parameters, type, !general.empty());
        used.insert(own);
        const std::int64_t count = count_in(own ? own : general);
        if (count > 0) cells.push_back({{"type", type}, {"random_box", {{"count", count}}}});
        const bool replaces = count_in(general) > 0;
        if (own && (count > 0 || replaces))
            log.warn("{}: {} is taken to scatter {} cells of the type {}{}.", settings.where(own), own.name(), count,
                     type, replaces ? ", in place of number_of_cells" : "");
    }
    if (count_in(general) > 0 && used.size() > 1 + used.count({}))
        log.warn("{}: number_of_cells is taken to scatter {} cells of each type that has no number of its own.",
                 settings.where(general), count_in(general));
    std::vector<std::string> unused;
    for (const pugi::xml_node parameter : parameters.children()) {
        const std::string name = parameter.name();
        const bool is_divider = std::string_view(parameter.attribute("type").value()) == "divider";
        if (!used.contains(parameter) && !name.empty() && name != "random_seed" && !is_divider) unused.push_back(name);
    }
    log.warn("whatever the project does in its own C++ is not in the settings, and so not in this case.{}",
             unused.empty() ? "" : fmt::format(" Only that code can read {}.", listed(unused, "and")));
}

}  // namespace

Json import_case(const std::filesystem::path& file, Log& log) {
    const Settings settings(file, log);
    const pugi::xml_node root = settings.root();
    const Conventions conventions =
        settings.is_before_1_14() ? Conventions::physicell_1_13 : Conventions::physicell_1_14;
    Json keys{{"model", "agents"}, {"conventions", convention_names[static_cast<std::size_t>(conventions)]}};
    for (const char* path : {"options/random_seed", "user_parameters/random_seed"}) {
        const auto seed = parse_number<std::int64_t>(trimmed(root.first_element_by_path(path).text().get()));
        if (seed >= 0) keys["seed"] = *seed;
    }
    keys["domain"] = import_domain(settings);
    keys["time"] = import_time(settings);
    keys["substance"] = import_substances(settings);
    const Vocabulary vocabulary = imported_vocabulary(settings, keys["substance"]);
    keys["type"] = import_types(settings, vocabulary);
    import_attack_spring(settings, vocabulary, import_rules(settings, vocabulary, keys, log), keys);

    Json cells = Json::array();
    if (const pugi::xml_node positions = root.first_element_by_path("initial_conditions/cell_positions");
        Settings::is_enabled(positions)) {
        if (equal_ignoring_case(positions.attribute("type").as_string("csv"), "csv")) {
            cells.push_back({{"file", project_file(settings, positions, log)}});
        } else {
            settings.leave_out(positions, "cells from a file that is not CSV");
        }
    }
    import_user_parameters(settings, vocabulary, cells, log);
    if (cells.empty()) log.warn("the settings place no cells. Add a [[cells]] table.");
    keys["cells"] = cells;
    if (const auto every = settings.number(root.first_element_by_path("save/full_data/interval")); every > 0)
        keys["output"]["every"] = *every;
    if (const pugi::xml_node legacy = root.first_element_by_path("options/legacy_random_points_on_sphere_in_divide");
        Settings::is_true(legacy))
        settings.leave_out(legacy, "the old, uneven choice of the axis of division");
    return keys;
}

}  // namespace vivace::agents
