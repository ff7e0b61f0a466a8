#include "vivace/models/agents/setup/drug_units.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"

namespace vivace::agents {
namespace {

/// Whether the case is one that a results folder keeps, or has been filled up from one to resume it. Such a case
/// states every key as a bare number in that key's own unit, and its run must be able to go on.
bool is_stored(const Problems& problems) {
    constexpr std::array filled_in{"lineage", "domain.dimensions", "domain.soft_wall", "numerics.tolerance",
                                   "numerics.rules_first"};
    return std::ranges::all_of(filled_in, [&](const char* key) { return problems.given(key); });
}

/// 1 uM in a substance's unit, or nothing if that measures something else.
std::optional<double> micromolar_in(const std::string& unit) {
    try {
        return unit.empty() ? 1 : value_in({1, "uM"}, unit);
    } catch (const InputError&) {
        return 1;  // a mere label
    }
}

}  // namespace

void require_time_units(const std::vector<Drug>& drugs, Problems& problems, Log& log) {
    const Document& document = problems.document();
    const auto source_of = [&](const std::string& path) {
        const std::string origin = document.where(path);
        return origin.substr(0, origin.rfind(':'));
    };
    const bool resumes = source_of("lineage") != source_of("model");
    const auto is_bare = [&](const std::string& path, double days) {
        if (days == 0 || !problems.given(path)) return false;
        if (is_stored(problems) && (resumes || source_of(path) == source_of("model"))) return false;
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

void keep_unconverted(Json& substance) {
    const Json unit = value_at(substance, "unit");
    if (!unit.is_string() || !value_at(substance, "dirichlet.drug").is_string()) return;
    if (micromolar_in(unit.get<std::string>()).value_or(1) != 1) substance["dirichlet"]["per_micromolar"] = 1.0;
}

double level_per_micromolar(const SubstanceKeys& keys, const std::string& path, Problems& problems, Log& log) {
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
    if (!keys.dirichlet.all && std::ranges::none_of(keys.dirichlet.faces, is_given) && !is_stored(problems)) {
        problems.add(path + ".unit",
                     "is {}, to which its drug's uM cannot be converted. Set dirichlet.all to the level that 1 uM is.",
                     keys.unit);
    }
    return 1;
}

}  // namespace vivace::agents
