#include "vivace/study/calibrate/quantity_units.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <regex>

#include "vivace/core/document.hpp"

namespace vivace {
namespace {

struct UnitRule {
    const char* model;
    const char* names;  ///< a pattern for the whole name, less any [index]
    const char* unit;
};

constexpr const char* volume_on_grid = "mm^d";
constexpr const char* unit_of_substance = "substance";

/// The first that fits holds.
constexpr std::array unit_rules{
    UnitRule{"tumor", "viable|dead|volume|matrix_excess", volume_on_grid},
    UnitRule{"tumor", "radius_.*|.*_radius", "mm"},
    UnitRule{"tumor", "oxygen_min", "mmHg"},
    UnitRule{"tumor", "glucose_min|lactate_max", "mM"},
    UnitRule{"tumor", "plasma_.*", "uM"},
    UnitRule{"tumor", "ph_min|fraction_min|matrix_max", "1"},
    UnitRule{"agents", R"(substances\.(.*)\.(min|mean|max))", unit_of_substance},
    UnitRule{"agents", R"((.*\.)?(radius_of_gyration|\w+_radius))", "um"},
    UnitRule{"agents", R"((.*\.)?volume)", "um^3"},
    UnitRule{"agents", R"((.*\.)?(cells|live|dead|apoptotic|necrotic|births|deaths|removed|eaten|absorbed|phase_\d+))",
             counting_unit},
    UnitRule{"cardiac", R"(.*share)", "1"},
    UnitRule{"cardiac", R"(voltage.*|peak|rest)", "mV"},
    UnitRule{"cardiac", R"(apd\d+(_by_beat)?|latency|ecg\.(qt|qrs)|.*\.cycle_length)", "ms"},
    UnitRule{"cardiac", R"((.*\.)?(activation|repolarization|duration)(\.(first|last|mean|min|max))?)", "ms"},
    UnitRule{"proliferation", R"((.*\.)?share)", "1"},
    UnitRule{"proliferation", R"(.*\.(true_)?(mean|sd))", "h"},
    UnitRule{"proliferation", R"((.*\.)?(cells|founders|generations))", counting_unit},
    UnitRule{"receptors", R"((.*\.)?bond_length|spatial\.(imaged_)?h)", "nm"},
    UnitRule{"receptors", R"(spatial\.(imaged_)?k)", "nm^2"},
    UnitRule{"receptors", R"(spatial\.(imaged_)?g)", "1"},
    UnitRule{"receptors", "density", "um^-2"},
    UnitRule{"receptors", R"((final\.|mean\.)?(bonds|free|largest|cluster.*|motifs\..*|rules\.[^.]*))", counting_unit}};

}  // namespace

std::optional<std::string> unit_of_quantity(const Json& resolved, const std::string& quantity) {
    static const std::regex index(R"(\[\d+\])");
    const std::string name = std::regex_replace(quantity, index, "");
    for (const auto& [model, names, unit] : unit_rules) {
        std::smatch match;
        if (resolved.at("model") != model || !std::regex_match(name, match, std::regex(names))) continue;
        if (std::string_view(unit) == volume_on_grid) {
            const Json cells = value_at(resolved, "grid.cells");
            return fmt::format("mm^{}", cells.empty() ? 3 : cells.size());  // an image gives three
        }
        if (std::string_view(unit) != unit_of_substance) return unit;
        const std::string own =
            resolved.value("substance", Json::object()).value(match[1].str(), Json::object()).value("unit", "");
        return own.empty() ? std::nullopt : std::optional(own);
    }
    return {};
}

}  // namespace vivace
