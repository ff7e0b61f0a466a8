#include "vivace/models/agents/setup/vocabulary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace::agents {
namespace {

std::string plain_spelling(std::string_view name) {
    std::string plain;
    for (const char letter : lowercase(trimmed(name))) {
        if (letter != ' ' || !(plain.ends_with(' ') || plain.ends_with(':'))) plain += letter;
    }
    return plain;
}

std::size_t place_of(std::string_view name, const std::vector<std::string>& names, const char* kind) {
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find(names, plain_spelling(name), plain_spelling);
    if (found != names.end()) return found - names.begin();
    const std::string advice = suggestion(name, names);
    throw InputError(
        "\"{}\" is not a known {}; {}", excerpt(name), kind,
        advice.size() < 400
            ? advice
            : "docs/agents.md lists them, and the case must define any substance, type or variable in the name.");
}

}  // namespace

Vocabulary::Vocabulary(std::vector<std::string> substances, std::vector<std::string> types,
                       std::vector<std::string> customs, bool before_1_14)
    : number_{static_cast<int>(substances.size()), static_cast<int>(types.size()), static_cast<int>(customs.size())},
      before_1_14_(before_1_14),
      substances_(std::move(substances)),
      types_(std::move(types)),
      customs_(std::move(customs)),
      behavior_names_(number_.behaviors()),
      units_(number_.behaviors()),
      defaults_(number_.behaviors()) {
    if (before_1_14) behaviors_.add("damage rate", {behavior::attack_damage});  // a name's first meaning holds
    name_behaviors();
    name_signals();
}

Json Vocabulary::key() const { return Json::array({substances_, types_, customs_, before_1_14_}); }

void Vocabulary::name_behaviors() {
    using namespace behavior;
    const auto name = [&](int which, const std::string& text, const char* unit, double fallback = 0) {
        behavior_names_[which] = text;
        units_[which] = unit;
        defaults_[which] = fallback;
        behaviors_.add(text, {which});
    };
    const auto name_meal = [&](const std::string& prey, const std::vector<int>& meaning) {
        for (const char* ending : {" cell", " cells"}) behaviors_.add("phagocytosis of " + prey + ending, meaning);
        meaning.size() == 1 ? name(meaning[0], "phagocytose " + prey + " cell", "1/min")
                            : behaviors_.add("phagocytose " + prey + " cell", meaning);
    };
    name(phase_exit, "cycle entry", "1/min");
    behaviors_.add("exit from cycle phase 0", {phase_exit});
    for (int phase = 1; phase < most_phases; ++phase)
        name(phase_exit + phase, fmt::format("exit from cycle phase {}", phase), "1/min");
    name(apoptosis, "apoptosis", "1/min", 5.31667e-5);
    name(necrosis, "necrosis", "1/min");
    name(speed, "migration speed", "um/min", 1);
    name(bias, "migration bias", "", 0.5);
    name(persistence, "migration persistence time", "min", 1);
    name(adhesion, "cell-cell adhesion", "um/min", 0.4);
    name(repulsion, "cell-cell repulsion", "um/min", 10);
    name(adhesion_distance, "relative maximum adhesion distance", "", 1.25);
    name(movable, "is_movable", "", 1);
    for (const char* other : {"is movable", "movable"}) behaviors_.add(other, {movable});
    name_meal("apoptotic", {eat_apoptotic});
    name_meal("necrotic", {eat_necrotic});
    name_meal("other dead", {eat_other_dead});
    name_meal("dead", {eat_apoptotic, eat_necrotic, eat_other_dead});
    name(attack_damage, "attack damage rate", "1/min", 1);
    name(attack_duration, "attack duration", "min", 30);
    name(damage_rate, "damage rate", "1/min");
    name(repair_rate, "damage repair rate", "1/min");
    name(growth_rate, "growth rate", "um^3/min", 300);
    for (int i = 0; i < number_.substances; ++i) {
        name(number_.of(secretion, i), substances_[i] + " secretion", "1/min");
        name(number_.of(secretion_target, i), substances_[i] + " secretion target", "", 1);
        name(number_.of(uptake, i), substances_[i] + " uptake", "1/min");
        name(number_.of(net_export, i), substances_[i] + " export", "");
        name(number_.of(chemotaxis, i), "chemotactic response to " + substances_[i], "");
        behaviors_.add("chemotactic sensitivity to " + substances_[i], {number_.of(chemotaxis, i)});
    }
    for (int i = 0; i < number_.types; ++i) {
        name(number_.of(affinity, i), "adhesive affinity to " + types_[i], "", 1);
        name(number_.of(transform, i), "transform to " + types_[i], "1/min");
        behaviors_.add("transition to " + types_[i], {number_.of(transform, i)});
        name(number_.of(eat, i), "phagocytose " + types_[i], "1/min");
        name(number_.of(attack, i), "attack " + types_[i], "1/min");
        name(number_.of(immunogenicity, i), "immunogenicity to " + types_[i], "", 1);
    }
    for (int i = 0; i < number_.customs; ++i) {
        name(number_.custom(i), "custom:" + customs_[i], "");
        behaviors_.add("custom " + customs_[i], {number_.custom(i)});
    }
}

void Vocabulary::name_signals() {
    constexpr std::array fixed{"pressure",
                               "volume",
                               "time",
                               "damage",
                               "damage delivered",
                               "attacking",
                               "dead",
                               "apoptotic",
                               "necrotic",
                               "contact with live cell",
                               "contact with dead cell",
                               "contact with apoptotic cell",
                               "contact with necrotic cell"};
    static_assert(fixed.size() == Signal::type_contact);
    for (int i = 0; i < number_.substances; ++i) {
        signals_.add(substances_[i], {Signal::substance, i});
        for (const std::string& text :
             {substances_[i] + " gradient", "gradient of " + substances_[i], "grad(" + substances_[i] + ")"})
            signals_.add(text, {Signal::gradient, i});
    }
    for (std::size_t kind = 0; kind < fixed.size(); ++kind)
        signals_.add(fixed[kind], {static_cast<Signal::Kind>(kind), 0});
    for (int i = 0; i < number_.types; ++i) signals_.add("contact with " + types_[i], {Signal::type_contact, i});
    for (int i = 0; i < number_.customs; ++i) {
        for (const char* prefix : {"custom:", "custom "}) signals_.add(prefix + customs_[i], {Signal::custom, i});
    }
    for (int kind = Signal::live_contact; kind < Signal::type_contact; ++kind)
        signals_.add(std::string(fixed[kind]) + "s", {static_cast<Signal::Kind>(kind), 0});
    for (const auto& [synonym, kind] : {std::pair{"current time", Signal::time},
                                        {"global time", Signal::time},
                                        {"total damage delivered", Signal::damage_delivered},
                                        {"is attacking", Signal::attacking},
                                        {"is dead", Signal::dead},
                                        {"is_apoptotic", Signal::is_apoptotic},
                                        {"is_necrotic", Signal::is_necrotic}})
        signals_.add(synonym, {kind, 0});
}

int Vocabulary::type(std::string_view name) const { return static_cast<int>(place_of(name, types_, "cell type")); }

Signal Vocabulary::signal(std::string_view name) const {
    return signals_.meanings[place_of(name, signals_.names, "signal")];
}

std::vector<int> Vocabulary::behaviors(std::string_view name) const {
    return behaviors_.meanings[place_of(name, behaviors_.names, "behavior")];
}

void Vocabulary::check_value(int which, double value) const {
    bool is_signed = which == behavior::growth_rate || which >= number_.custom(0);
    for (int i = 0; i < number_.substances; ++i)
        is_signed =
            is_signed || which == number_.of(behavior::net_export, i) || which == number_.of(behavior::chemotaxis, i);
    const double most = which == behavior::bias ? 1 : which == behavior::adhesion_distance ? 100 : 1e100;
    if (value < 0 && !is_signed) throw InputError("{} cannot be negative.", behavior_name(which));
    if (std::abs(value) > most) throw InputError("{} can be {} at most.", behavior_name(which), most);
}

}  // namespace vivace::agents
