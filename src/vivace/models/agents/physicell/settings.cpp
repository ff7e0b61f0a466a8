#include "vivace/models/agents/physicell/settings.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"

namespace vivace::agents {

Settings::Settings(const std::filesystem::path& file, Log& log)
    : file_(file), text_(read_small_file(file, limits::settings_bytes, "PhysiCell's settings")), log_(log) {
    const pugi::xml_parse_result parsed = document_.load_buffer(text_.data(), text_.size());
    if (!parsed) throw InputError("{}: this is not valid XML ({}).", at_offset(parsed.offset), parsed.description());
    if (!root())
        throw InputError("{} is not a PhysiCell settings file: it has no <PhysiCell_settings>.", file.string());
}

std::string Settings::at_offset(std::ptrdiff_t offset) const {
    const auto end = text_.begin() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text_));
    return fmt::format("{}:{}", file_.string(), 1 + std::count(text_.begin(), end, '\n'));
}

std::string Settings::where(pugi::xml_node node) const { return at_offset(node.offset_debug()); }

std::optional<double> Settings::number(pugi::xml_node node) const {
    const std::string_view text = trimmed(node.text().get());
    if (text.empty()) return {};
    const std::optional<double> value = parse_number<double>(text);
    if (!value || !std::isfinite(*value))
        throw InputError("{}: <{}> holds \"{}\", which is not a number.", where(node), node.name(), excerpt(text));
    return value;
}

double Settings::required_number(pugi::xml_node parent, const char* path) const {
    if (const auto value = number(parent.first_element_by_path(path))) return *value;
    throw InputError("{}: <{}> has no {}.", where(parent), parent.name(), path);
}

void Settings::copy(pugi::xml_node node, Json& keys, const std::string& key) const {
    if (const auto value = number(node)) keys[key] = *value;
}

bool Settings::is_before_1_14() const {
    if (has("cell_definitions/*/phenotype/cell_interactions/attack_duration") ||
        has("cell_definitions/*/phenotype/cell_interactions/attack_damage_rate") ||
        has("cell_definitions/*/phenotype/cell_integrity"))
        return false;
    for (const pugi::xml_node ruleset : root().first_element_by_path("cell_rules/rulesets").children("ruleset")) {
        if (is_enabled(ruleset) && ruleset.attribute("version")) return ruleset.attribute("version").as_double() < 3;
    }
    return has("cell_definitions/*/phenotype/cell_interactions/damage_rate") ||
           has("cell_definitions/*/phenotype/cell_interactions/dead_phagocytosis_rate") ||
           (has("user_parameters/random_seed") && !has("options/random_seed"));
}

void Settings::leave_out(pugi::xml_node node, std::string_view what) const {
    constexpr int most = 1000;
    if (++left_out_ <= most) log_.warn("{}: not imported: {}.", where(node), what);
    if (left_out_ == most + 1) log_.warn("{}: more is not imported than the {} things listed.", file_.string(), most);
}

bool Settings::is_true(std::string_view text) {
    return trimmed(text).find_first_of("1tTyY") == 0;  // as PhysiCell reads it, through pugixml
}

}  // namespace vivace::agents
