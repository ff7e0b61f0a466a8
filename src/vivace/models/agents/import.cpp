#include "vivace/models/agents/import.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/settings.hpp"
#include "vivace/models/agents/tables.hpp"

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
    for (const char* edge : {"dy", "dz"}) {
        if (settings.number(domain.child(edge)).value_or(voxel) != voxel)
            settings.leave_out(domain.child(edge), "voxels that are not cubes; dx is used");
    }
    keys["soft_wall"] = Settings::is_true(settings.root().first_element_by_path("options/virtual_wall_at_domain_edge"));
    return keys;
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
        if (!faces.empty()) keys["dirichlet"] = faces;
        keys["solver"] = "lod";
        substances[names.back()] = keys;
    }
    const pugi::xml_node options = setup.child("options");
    for (const auto& [name, what] : {std::pair{"initial_condition", "initial levels from a file"},
                                     {"dirichlet_nodes", "fixed voxels from a file"}}) {
        if (Settings::is_enabled(options.child(name))) settings.leave_out(options.child(name), what);
    }
    if (const pugi::xml_node track = options.child("track_internalized_substrates_in_each_agent");
        Settings::is_true(track))
        settings.leave_out(track, "the amounts of substances inside cells");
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

Vocabulary words_of(const Settings& settings, const Json& substances) {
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
    return {names, types, customs};
}

void import_rules(const Settings& settings, const Vocabulary& words, Json& keys, Log& log) {
    auto type = keys["type"].begin();
    for (const pugi::xml_node ruleset :
         settings.root().first_element_by_path("cell_rules/rulesets").children("ruleset")) {
        if (!Settings::is_enabled(ruleset)) continue;
        if (keys.contains("rules_file") && type == keys["type"].end())
            return settings.leave_out(ruleset, "further files of rules; join them");
        const std::string file = project_file(settings, ruleset, log);
        if (keys.contains("rules_file")) {
            (*type++)["rules_file"] = file;
        } else {
            keys["rules_file"] = file;
            type = keys["type"].begin();
        }
        try {
            if (std::error_code unreadable; std::filesystem::exists(file, unreadable)) read_rules(file, words);
        } catch (const InputError& error) {
            log.warn("the case will not run until this is changed: {}", error.what());
        }
    }
}

/// Only the template project's code gives `number_of_cells` a meaning; the sample projects' follows one pattern.
void import_user_parameters(const Settings& settings, const Vocabulary& words, Json& cells, Log& log) {
    std::vector<std::string> unused;
    const pugi::xml_node parameters = settings.root().child("user_parameters");
    for (const pugi::xml_node parameter : parameters.children()) {
        const std::string name = parameter.name();
        bool used =
            name.empty() || name == "random_seed" || std::string_view(parameter.attribute("type").value()) == "divider";
        for (const std::string& type : words.types()) {
            const bool names_type = name == "number_of_" + type || name == "number_of_" + type + "s";
            if (name != "number_of_cells" && !names_type) continue;
            used = true;
            const std::int64_t count = std::llround(settings.number(parameter).value_or(0));
            if (count > 0) cells.push_back({{"type", type}, {"random_box", {{"count", count}}}});
            if (names_type) log.warn("{}: {} is taken to scatter that many cells.", settings.where(parameter), name);
        }
        if (!used) unused.push_back(name);
    }
    if (!unused.empty())
        settings.leave_out(parameters, fmt::format("{}, which only the project's C++ reads", listed(unused, "and")));
}

}  // namespace

Json import_case(const std::filesystem::path& file, Log& log) {
    const Settings settings(file, log);
    const pugi::xml_node root = settings.root();
    Json keys{{"model", "agents"}};
    for (const char* path : {"options/random_seed", "user_parameters/random_seed"}) {
        const pugi::xml_node node = root.first_element_by_path(path);
        if (const auto seed = parse_number<std::int64_t>(trimmed(node.text().get())); seed && *seed >= 0) {
            keys["seed"] = *seed;
        } else if (node) {
            settings.leave_out(node, "a seed from the clock");
        }
    }
    keys["domain"] = import_domain(settings);
    keys["time"]["end"] = settings.required_number(root, "overall/max_time");
    for (const auto& [from, to] :
         {std::pair{"dt_mechanics", "step"}, {"dt_diffusion", "diffusion_step"}, {"dt_phenotype", "phenotype_step"}})
        settings.copy(root.child("overall").child(from), keys["time"], to);
    keys["substance"] = import_substances(settings);
    const Vocabulary words = words_of(settings, keys["substance"]);
    keys["type"] = import_types(settings, words);
    import_rules(settings, words, keys, log);

    Json cells = Json::array();
    if (const pugi::xml_node positions = root.first_element_by_path("initial_conditions/cell_positions");
        Settings::is_enabled(positions)) {
        if (equal_ignoring_case(positions.attribute("type").as_string("csv"), "csv")) {
            cells.push_back({{"file", project_file(settings, positions, log)}});
        } else {
            settings.leave_out(positions, "cells from a file that is not CSV");
        }
    }
    import_user_parameters(settings, words, cells, log);
    if (cells.empty()) log.warn("the settings place no cells. Add a [[cells]] table.");
    keys["cells"] = cells;
    if (const auto every = settings.number(root.first_element_by_path("save/full_data/interval")); every > 0)
        keys["output"]["every"] = *every;
    if (const pugi::xml_node legacy = root.first_element_by_path("options/legacy_random_points_on_sphere_in_divide");
        Settings::is_true(legacy))
        settings.leave_out(legacy, "the old, uneven choice of the axis of division");
    if (!keys["substance"].empty())
        log.warn(
            "the substances keep PhysiCell's lod solver, with which their parameters were fitted; \"implicit\" is "
            "quicker and closer to the equations.");
    log.warn("whatever the project does in its own C++ is not in the settings, and so not in this case.");
    return keys;
}

}  // namespace vivace::agents
