#include <nlohmann/json.hpp>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/physicell/settings.hpp"
#include "vivace/models/agents/setup/type_keys.hpp"

namespace vivace::agents {
namespace {

using Node = pugi::xml_node;

/// One cell definition. It starts as a copy of the one that it inherits from.
class Definition {
public:
    /// With the values that PhysiCell's code has where the settings give none.
    Definition(const Settings& settings, const Vocabulary& vocabulary, Json& durations)
        : settings_(&settings), vocabulary_(&vocabulary), durations_(&durations) {
        for (int which = 0; which < vocabulary.number().behaviors(); ++which)
            base_.push_back(vocabulary.default_of(which));
        take_cycle(*std::ranges::find(cycle_models, 0, &CycleModel::physicell_code));
        keys_["motility"]["enabled"] = false;
        base_[behavior::bias] = 0;
        for (int i = 0; i < vocabulary.number().substances; ++i)
            base_[vocabulary.number().of(behavior::secretion_target, i)] = 0;
        if (settings.is_before_1_14()) base_[behavior::attack_duration] = 0;  // an attack was one blow
    }

    /// What PhysiCell clears in a definition that names no parent.
    void forget_activities() {
        using namespace behavior;
        const Numbering& number = vocabulary_->number();
        keys_["motility"]["enabled"] = false;
        chemotaxis_ = Chemotaxis::none;
        base_[eat_apoptotic] = base_[eat_necrotic] = base_[eat_other_dead] = 0;
        base_[attack_damage] = 1;
        std::fill(&base_[number.of(secretion, 0)], &base_[number.of(affinity, 0)], 0);
        for (int type = 0; type < number.types; ++type) {
            for (const OfType which : {transform, eat, attack}) base_[number.of(which, type)] = 0;
        }
    }

    void read(Node definition) {
        const Node phenotype = definition.child("phenotype");
        keys_.erase("id");
        if (definition.attribute("ID")) keys_["id"] = definition.attribute("ID").as_int();
        read_cycle(phenotype.child("cycle"));
        check_asymmetry(definition, phenotype.first_element_by_path("cycle/standard_asymmetric_division"));
        for (const Node model : phenotype.child("death").children("model")) read_death(model);
        read_volume(phenotype.child("volume"));
        read_mechanics(phenotype.child("mechanics"));
        read_motility(phenotype.child("motility"));
        read_exchanges(phenotype);
        for (const Node variable : definition.child("custom_data").children()) read_custom(variable);
        if (const Node model = phenotype.child("intracellular")) settings_->leave_out(model, "an intracellular model");
        const Node spread = definition.child("initial_parameter_distributions");
        if (Settings::is_enabled(spread) && spread.find_child(Settings::is_enabled))
            settings_->leave_out(spread, "distributions of initial values");
    }

    /// Behaviors that have their default are left out.
    Json keys() const {
        Json keys = keys_;
        keys["cycle"] = {{"model", cycle_->name}, {"fixed", Json::array()}};
        for (int phase = 0; phase < cycle_->phases; ++phase) {
            if ((fixed_ >> phase & 1) != 0) keys["cycle"]["fixed"].push_back(phase);
        }
        // Only advanced chemotaxis reads the responses, which are what rules change.
        std::vector<double> base = base_;
        const bool reads_responses = chemotaxis_ == Chemotaxis::advanced || chemotaxis_ == Chemotaxis::normalized;
        for (int i = 0; i < vocabulary_->number().substances && !reads_responses; ++i) {
            const int which = vocabulary_->number().of(behavior::chemotaxis, i);
            base[which] = chemotaxis_ == Chemotaxis::basic && which == followed_ ? direction_ : 0;
        }
        if (!reads_responses && keys["motility"]["enabled"] == true) keys["motility"]["fixed_chemotaxis"] = true;
        if (chemotaxis_ == Chemotaxis::normalized) keys["motility"]["normalize_gradients"] = true;
        for (int which = 0; which < vocabulary_->number().custom(0); ++which) {
            if (which < cycle_->phases || base[which] != vocabulary_->default_of(which))
                keys["set"][vocabulary_->behavior_name(which)] = base[which];
        }
        for (const std::string& name : conserved_) keys["conserved"].push_back(name);
        for (const char* table : {"volume", "death"}) {
            if (keys[table].is_null()) keys.erase(table);
        }
        return keys;
    }

private:
    enum class Chemotaxis { none, basic, advanced, normalized };

    void take(Node node, int which) { base_[which] = settings_->number(node).value_or(base_[which]); }

    /// For a behavior whose name has that of a substance or a type in it. PhysiCell passes over unknown ones.
    std::vector<int> behaviors_named(const std::string& name) const {
        try {
            return vocabulary_->behaviors(name);
        } catch (const InputError&) {
            return {};
        }
    }
    void take(Node node, const std::string& name) {
        for (const int which : behaviors_named(name)) take(node, which);
    }
    void take_each(Node list, const std::string& prefix, const char* attribute = "name") {
        for (const Node item : list.children()) take(item, prefix + item.attribute(attribute).value());
    }
    void expect(Node node, double usual, std::string_view what) const {
        if (settings_->number(node).value_or(usual) != usual) settings_->leave_out(node, what);
    }

    /// Calls `visit(node, phase, rate, fixed)` for the rates or durations under a cycle or a death model.
    template <class Visit> void each_phase(Node model, const Visit& visit) const {
        const auto is_fixed = [](Node node) { return Settings::is_true(node.attribute("fixed_duration").value()); };
        const Node older = model.child("transition_rates");
        for (const Node rate : (older ? older : model.child("phase_transition_rates")).children("rate"))
            visit(rate, rate.attribute("start_index").as_int(), settings_->number(rate).value_or(0), is_fixed(rate));
        for (const Node duration : model.child("phase_durations").children("duration"))
            visit(duration, duration.attribute("index").as_int(),
                  1 / std::max(settings_->number(duration).value_or(0), 1e-16), is_fixed(duration));
    }

    /// A model that is named again keeps the rates that it has inherited, but not which phases are fixed.
    void take_cycle(const CycleModel& model) {
        if (cycle_ != &model) std::ranges::copy(model.exit_rates, base_.begin());
        cycle_ = &model;
        fixed_ = model.fixed;
    }

    /// Without a code the cycle stays the inherited one, whatever name it is given.
    void read_cycle(Node cycle) {
        if (*cycle.attribute("code").value() != '\0') {
            const int code = cycle.attribute("code").as_int();
            const int run_as = code == 3 || code == 4 ? 5 : code;  // PhysiCell has "live" in place of those two
            const auto* model = std::ranges::find(cycle_models, run_as, &CycleModel::physicell_code);
            if (model == cycle_models.end())
                return settings_->leave_out(cycle, fmt::format("the cycle model {}", code));
            take_cycle(*model);
        }
        each_phase(cycle, [&](Node node, int phase, double rate, bool fixed) {
            if (phase < 0 || phase >= cycle_->phases)
                return settings_->leave_out(node, "a phase that this cycle does not have");
            base_[behavior::phase_exit + phase] = rate;
            fixed_ = fixed ? fixed_ | 1U << phase : fixed_ & ~(1U << phase);
        });
    }

    void check_asymmetry(Node definition, Node asymmetry) const {
        const auto gives_another_type = [&](Node chance) {
            return std::string_view(chance.attribute("name").value()) != definition.attribute("name").value() &&
                   settings_->number(chance) > 0;
        };
        if (Settings::is_enabled(asymmetry) && asymmetry.find_child(gives_another_type))
            settings_->leave_out(asymmetry, "asymmetric division");
    }

    void read_rates(Node parent, const char* fluid, const char* table, const char* key) {
        for (const auto& [from, to] : {std::pair{fluid, "fluid"},
                                       {"nuclear_biomass_change_rate", "nuclear"},
                                       {"cytoplasmic_biomass_change_rate", "cytoplasm"}}) {
            if (const auto rate = settings_->number(parent.child(from))) keys_[table][key][to] = *rate;
        }
    }

    void read_death(Node model) {
        const std::string name = lowercase(model.attribute("name").value());
        const int code = model.attribute("code").as_int(name == "apoptosis" ? 100 : name == "necrosis" ? 101 : 0);
        if (code == 102) return;  // autophagy, which PhysiCell passes over
        if (code != 100 && code != 101) return settings_->leave_out(model, fmt::format("the death model {}", code));
        const bool necrosis = code == 101;
        for (const char* tag : {"rate", "death_rate"})
            take(model.child(tag), necrosis ? behavior::necrosis : behavior::apoptosis);
        each_phase(model, [&](Node node, int phase, double rate, bool fixed) {
            if (necrosis && phase == 0) {
                if (rate < 1) settings_->leave_out(node, "a delay before a swollen cell bursts");
                return;
            }
            (*durations_)[necrosis ? "lysed_duration" : "apoptosis_duration"] = 1 / std::max(rate, 1e-16);
            (*durations_)[necrosis ? "lysed_fixed" : "apoptosis_fixed"] = fixed;
        });
        const Node parameters = model.child("parameters");
        read_rates(parameters, "unlysed_fluid_change_rate", "death", necrosis ? "swelling" : "apoptotic");
        if (!necrosis) return;
        read_rates(parameters, "lysed_fluid_change_rate", "death", "lysed");
        settings_->copy(parameters.child("relative_rupture_volume"), keys_["death"], "rupture");
    }

    void read_volume(Node volume) {
        for (const auto& [from, to] :
             {std::pair{"total", "total"}, {"nuclear", "nucleus"}, {"fluid_fraction", "fluid_fraction"}})
            settings_->copy(volume.child(from), keys_["volume"], to);
        read_rates(volume, "fluid_change_rate", "volume", "rates");
    }

    void read_mechanics(Node mechanics) {
        using namespace behavior;
        take(mechanics.child("cell_cell_adhesion_strength"), adhesion);
        take(mechanics.child("cell_cell_repulsion_strength"), repulsion);
        take(mechanics.child("relative_maximum_adhesion_distance"), adhesion_distance);
        take_each(mechanics.child("cell_adhesion_affinities"), "adhesive affinity to ");
        for (const Node option : mechanics.child("options").children()) {
            if (Settings::is_enabled(option))
                settings_->leave_out(option, "an equilibrium distance; set the adhesion that gives it");
        }
        const auto is_zero = [&](const char* tag) { return settings_->number(mechanics.child(tag)) == 0; };
        if (!settings_->option("disable_automated_spring_adhesions") && !is_zero("attachment_elastic_constant") &&
            !is_zero("maximum_number_of_attachments"))
            expect(mechanics.child("attachment_rate"), 0, "springs between cells");
    }

    void read_motility(Node motility) {
        take(motility.child("speed"), behavior::speed);
        take(motility.child("persistence_time"), behavior::persistence);
        take(motility.child("migration_bias"), behavior::bias);
        const Node options = motility.child("options");
        if (options.child("enabled")) keys_["motility"]["enabled"] = Settings::is_true(options.child("enabled"));
        const bool is_flat = Settings::is_true(settings_->root().first_element_by_path("domain/use_2D"));
        if (!is_flat && Settings::is_true(options.child("enabled")) && Settings::is_true(options.child("use_2D")))
            settings_->leave_out(options.child("use_2D"), "migration in a plane of a 3-D domain");
        read_chemotaxis(options.child("chemotaxis"), options.child("advanced_chemotaxis"));
        const Node gradients =
            settings_->root().first_element_by_path("microenvironment_setup/options/calculate_gradients");
        if (keys_["motility"]["enabled"] == true && chemotaxis_ != Chemotaxis::none && gradients &&
            !Settings::is_true(gradients))
            settings_->leave_out(gradients, "gradients that are never renewed; chemotaxis follows the current ones");
    }

    /// A kind that is switched off leaves the inherited one on.
    void read_chemotaxis(Node basic, Node advanced) {
        const std::string response = "chemotactic response to ";
        if (Settings::is_true(basic.child("enabled"))) chemotaxis_ = Chemotaxis::basic;
        if (basic) {
            const std::vector<int> named = behaviors_named(response + basic.child_value("substrate"));
            followed_ = named.empty() ? -1 : named[0];
            direction_ = std::trunc(settings_->number(basic.child("direction")).value_or(0));
            if (named.empty() && chemotaxis_ == Chemotaxis::basic)
                settings_->leave_out(basic, "chemotaxis toward a substance that these settings lack");
        }
        if (!Settings::is_true(advanced.child("enabled"))) return;
        const bool normalizes = Settings::is_true(advanced.child("normalize_each_gradient"));
        chemotaxis_ = normalizes ? Chemotaxis::normalized : Chemotaxis::advanced;
        take_each(advanced.child("chemotactic_sensitivities"), response, "substrate");
    }

    void read_exchanges(Node phenotype) {
        for (const Node substance : phenotype.child("secretion").children("substrate")) {
            const std::string name = substance.attribute("name").value();
            for (const auto& [from, to] : {std::pair{"secretion_rate", " secretion"},
                                           {"secretion_target", " secretion target"},
                                           {"uptake_rate", " uptake"},
                                           {"net_export_rate", " export"}})
                take(substance.child(from), name + to);
        }
        const Node contacts = phenotype.child("cell_interactions");
        if (contacts) base_[behavior::attack_duration] = 0;  // as PhysiCell reads a missing one
        for (const auto& [from, to] : {std::pair{"dead_phagocytosis_rate", "phagocytose dead cell"},
                                       {"apoptotic_phagocytosis_rate", "phagocytose apoptotic cell"},
                                       {"necrotic_phagocytosis_rate", "phagocytose necrotic cell"},
                                       {"other_dead_phagocytosis_rate", "phagocytose other dead cell"},
                                       {"damage_rate", "attack damage rate"},  // its name before version 1.14
                                       {"attack_damage_rate", "attack damage rate"},
                                       {"attack_duration", "attack duration"}})
            take(contacts.child(from), to);
        take_each(contacts.child("live_phagocytosis_rates"), "phagocytose ");
        take_each(contacts.child("attack_rates"), "attack ");
        for (const Node rate : contacts.child("fusion_rates").children()) expect(rate, 0, "fusion");
        take_each(phenotype.first_element_by_path("cell_transformations/transformation_rates"), "transform to ");
        take(phenotype.first_element_by_path("cell_integrity/damage_rate"), behavior::damage_rate);
        take(phenotype.first_element_by_path("cell_integrity/damage_repair_rate"), behavior::repair_rate);
    }

    void read_custom(Node variable) {
        if (variable.type() != pugi::node_element) return;
        // Only a project's C++ can read a vector.
        if (std::string_view(variable.text().get()).find(',') != std::string_view::npos) return;
        keys_["custom"][variable.name()] = settings_->number(variable).value_or(0);
        conserved_.erase(variable.name());
        if (Settings::is_true(variable.attribute("conserved").value())) conserved_.insert(variable.name());
    }

    const Settings* settings_;
    const Vocabulary* vocabulary_;
    Json* durations_;  ///< of the dead phases. PhysiCell keeps one set for all types, so the last that is read holds
    Json keys_;
    std::vector<double> base_;
    std::set<std::string> conserved_;
    const CycleModel* cycle_ = nullptr;
    unsigned fixed_ = 0;
    Chemotaxis chemotaxis_ = Chemotaxis::none;
    int followed_ = -1;  ///< the response that basic chemotaxis stands for
    double direction_ = 1;
};

}  // namespace

Json import_types(const Settings& settings, const Vocabulary& vocabulary) {
    Json durations = Json::object();
    Definition defaults(settings, vocabulary, durations);  // then the type that is named "default", or has the ID 0
    std::vector<Definition> definitions;
    Json types;
    for (const Node node : settings.root().child("cell_definitions").children("cell_definition")) {
        const std::string name = node.attribute("name").value();
        const bool is_default = name == "default" || std::string_view(node.attribute("ID").value()) == "0";
        const auto parent = static_cast<std::size_t>(
            std::ranges::find(vocabulary.types(), node.attribute("parent_type").value()) - vocabulary.types().begin());
        const bool has_parent = parent < definitions.size();
        Definition definition = has_parent ? definitions[parent] : defaults;
        if (!is_default && !has_parent && !settings.option("legacy_cell_defaults_copy")) definition.forget_activities();
        definition.read(node);
        types[name] = definition.keys();
        if (is_default) defaults = definition;
        definitions.push_back(std::move(definition));
    }
    for (Json& type : types) {
        for (const auto& [key, value] : durations.items()) type["death"][key] = value;
    }
    return types;
}

}  // namespace vivace::agents
