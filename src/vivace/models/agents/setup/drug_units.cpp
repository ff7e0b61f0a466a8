#include "vivace/models/agents/setup/drug_units.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"

namespace vivace::agents {
namespace {

/// 1 uM in a substance's unit, or nothing if that measures something else.
std::optional<double> micromolar_in(const std::string& unit) {
    try {
        return unit.empty() ? 1 : value_in({1, "uM"}, unit);
    } catch (const InputError&) {
        return 1;  // a mere label
    }
}

}  // namespace

bool is_stored_without_time_unit(const Document& document) {
    return document.file().filename() == "case.toml" && !document.gives("drug_time_unit") &&
           document.is_own("drug[0]") && exists(document.folder() / "vivace.files");
}

void require_time_units(Parameters& parameters, bool is_stored, Problems& problems, Log& log) {
    const std::vector<Drug>& drugs = parameters.drugs;
    const Document& document = problems.document();
    // The key in a case's own text does not speak for a setting or a drug's file.
    const bool covers_own = is_stored || document.gives("drug_time_unit");
    const bool covers_all = document.gives("drug_time_unit") && !document.is_own("drug_time_unit");
    if (!drugs.empty()) parameters.drug_time_unit = "day";
    const auto is_bare = [&](const std::string& path, double days) {
        if (days == 0 || !document.gives(path) || covers_all || (covers_own && document.is_own(path))) return false;
        const Json written = value_at(document.root(), path);
        return !written.is_string() || parse_quantity(written.get<std::string>()).unit.empty();
    };
    const auto require = [&](const std::string& path, double days) {
        if (!is_bare(path, days)) return;
        problems.add(path, R"(needs a unit, such as "{0} min" or "{0} days": cells count minutes, and drugs days.)",
                     days);
    };
    for (std::size_t d = 0; d < drugs.size(); ++d) {
        const Drug& drug = drugs[d];
        for (std::size_t i = 0; i < drug.doses.size(); ++i) {
            require(fmt::format("drug[{}].doses[{}].time", d, i), drug.doses[i].time);
            require(fmt::format("drug[{}].doses[{}].duration", d, i), drug.doses[i].duration);
        }
        for (std::size_t i = 0; i < drug.table.size(); ++i)
            require(fmt::format("drug[{}].table[{}].time", d, i), drug.table[i].time);
        if (const std::string path = fmt::format("drug[{}].half_life", d); is_bare(path, drug.half_life))
            log.warn("{} = {} has no unit, and is read as days.", path, drug.half_life);
    }
}

void state_drug_units(Json& stored) {
    if (stored.value("drug", Json()).empty()) return;
    stored["drug_time_unit"] = "day";
    // Version 0.1, which had no attack_spring, took a drug's uM for the level in any unit.
    if (stored.contains("attack_spring") || !stored.contains("substance")) return;
    for (Json& substance : stored["substance"]) {
        const Json unit = value_at(substance, "unit");
        if (unit.is_string() && value_at(substance, "dirichlet.drug").is_string() &&
            micromolar_in(unit.get<std::string>()) != 1)
            substance["dirichlet"]["per_micromolar"] = 1.0;
    }
}

double level_per_micromolar(SubstanceKeys& keys, const std::string& path, bool is_stored, Problems& problems,
                            Log& log) {
    const std::optional<double> converted = micromolar_in(keys.unit);
    if (const std::optional<double> stated = keys.dirichlet.per_micromolar) {
        if (!keys.unit.empty() && converted && converted != stated)
            log.note(
                "{}.dirichlet.per_micromolar makes 1 uM of its drug a level of {}, where its unit would make it {} {}.",
                path, *stated, *converted, keys.unit);
        return *stated;
    }
    if (converted) return *converted;
    const auto is_given = [](const std::optional<double>& level) { return level.has_value(); };
    if (keys.dirichlet.all || std::ranges::any_of(keys.dirichlet.faces, is_given)) return 1;
    if (is_stored) {
        keys.dirichlet.per_micromolar = 1;  // so that its resolved case holds anywhere
    } else {
        problems.add(path + ".unit",
                     "is {}, to which its drug's uM cannot be converted. Set dirichlet.all to the level that 1 uM is.",
                     keys.unit);
    }
    return 1;
}

}  // namespace vivace::agents
