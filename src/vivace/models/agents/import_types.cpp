#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/models/agents/settings.hpp"
#include "vivace/models/agents/type_keys.hpp"

namespace vivace::agents {
namespace {

using Node = pugi::xml_node;

/// One cell definition. It starts as a copy of the one that it inherits from.
class Definition {
public:
    Definition(const Settings& settings, const Vocabulary& words) : settings_(&settings), words_(&words) {
        for (int which = 0; which < words.number().behaviors(); ++which) base_.push_back(words.default_of(which));
        keys_["cycle"]["model"] = "live";
        base_[behavior::phase_exit] = cycle_models[1].exit_rates[0];
    }

    /// What PhysiCell clears in a definition that names no parent.
    void forget_activities() {
        using namespace behavior;
        const Numbering& number = words_->number();
        keys_["motility"]["enabled"] = false;
        base_[eat_apoptotic] = base_[eat_necrotic] = base_[eat_other_dead] = 0;
        base_[attack_damage] = 1;
        std::fill(&base_[number.of(secretion, 0)], &base_[number.of(affinity, 0)], 0);
        for (int type = 0; type < number.types; ++type) {
            for (const OfType which : {transform, eat, attack}) base_[number.of(which, type)] = 0;
        }
    }

    void read(Node definition) {
        const Node phenotype = definition.child("phenotype");
        if (definition.attribute("ID")) keys_["id"] = definition.attribute("ID").as_int();
        read_cycle(phenotype.child("cycle"));
        for (const Node model : phenotype.child("death").children("model")) read_death(model);
        read_volume(phenotype.child("volume"));
        read_mechanics(phenotype.child("mechanics"));
        read_motility(phenotype.child("motility"));
        read_exchanges(phenotype);
        for (const Node variable : definition.child("custom_data").children()) read_custom(variable);
        if (const Node model = phenotype.child("intracellular")) settings_->leave_out(model, "an intracellular model");
        if (const Node spread = definition.child("initial_parameter_distributions"); Settings::is_enabled(spread))
            settings_->leave_out(spread, "distributions of initial values");
    }

    /// Behaviors that have their default are left out.
    Json keys() const {
        Json keys = keys_;
        for (int which = 0; which < words_->number().custom(0); ++which) {
            const bool always = which < behavior::apoptosis && which < phases_;
            if (always || base_[which] != words_->default_of(which))
                keys["set"][words_->behavior_name(which)] = base_[which];
        }
        if (!keys["motility"].contains("enabled")) keys["motility"]["enabled"] = false;
        for (const char* table : {"volume", "death"}) {
            if (keys[table].is_null()) keys.erase(table);
        }
        return keys;
    }

private:
    void take(Node node, int which) { base_[which] = settings_->number(node).value_or(base_[which]); }

    /// For a behavior whose name has that of a substance or a type in it.
    void take(Node node, const std::string& name) {
        try {
            for (const int which : words_->behaviors(name)) take(node, which);
        } catch (const InputError&) {
            if (settings_->number(node).value_or(0) != 0)
                settings_->leave_out(node, fmt::format("\"{}\", which names nothing in these settings", name));
        }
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
        for (const Node rate : model.child("phase_transition_rates").children("rate"))
            visit(rate, rate.attribute("start_index").as_int(), settings_->number(rate).value_or(0), is_fixed(rate));
        for (const Node duration : model.child("phase_durations").children("duration"))
            visit(duration, duration.attribute("index").as_int(),
                  1 / std::max(settings_->number(duration).value_or(0), 1e-16), is_fixed(duration));
    }

    void read_cycle(Node cycle) {
        if (!cycle) return;
        const auto* model =
            std::ranges::find(cycle_models, cycle.attribute("code").as_int(5), &CycleModel::physicell_code);
        if (model == cycle_models.end())
            return settings_->leave_out(cycle, fmt::format("the cycle model {}", cycle.attribute("code").value()));
        if (keys_["cycle"]["model"] != model->name) {
            std::ranges::copy(model->exit_rates, base_.begin());
            fixed_ = model->fixed, phases_ = model->phases;
        }
        each_phase(cycle, [&](Node node, int phase, double rate, bool fixed) {
            if (phase < 0 || phase >= phases_)
                return settings_->leave_out(node, "a phase that this cycle does not have");
            base_[behavior::phase_exit + phase] = rate;
            fixed_ = fixed ? fixed_ | 1U << phase : fixed_ & ~(1U << phase);
        });
        keys_["cycle"] = {{"model", model->name}, {"fixed", Json::array()}};
        for (int phase = 0; phase < phases_; ++phase) {
            if ((fixed_ >> phase & 1) != 0) keys_["cycle"]["fixed"].push_back(phase);
        }
        if (const Node uneven = cycle.child("standard_asymmetric_division"); Settings::is_enabled(uneven))
            settings_->leave_out(uneven, "asymmetric division");
    }

    void read_rates(Node parent, const char* fluid, const char* table, const char* key) {
        for (const auto& [from, to] : {std::pair{fluid, "fluid"},
                                       {"nuclear_biomass_change_rate", "nuclear"},
                                       {"cytoplasmic_biomass_change_rate", "cytoplasm"}}) {
            if (const auto rate = settings_->number(parent.child(from))) keys_[table][key][to] = *rate;
        }
    }

    void read_death(Node model) {
        const int code = model.attribute("code").as_int();
        if (code != 100 && code != 101) return settings_->leave_out(model, fmt::format("the death model {}", code));
        const bool necrosis = code == 101;
        take(model.child("death_rate"), necrosis ? behavior::necrosis : behavior::apoptosis);
        each_phase(model, [&](Node node, int phase, double rate, bool fixed) {
            if (necrosis && phase == 0) {
                if (rate < 1) settings_->leave_out(node, "a delay before a swollen cell bursts");
                return;
            }
            keys_["death"][necrosis ? "lysed_duration" : "apoptosis_duration"] = 1 / std::max(rate, 1e-16);
            keys_["death"][necrosis ? "lysed_fixed" : "apoptosis_fixed"] = fixed;
        });
        const Node parameters = model.child("parameters");
        read_rates(parameters, "unlysed_fluid_change_rate", "death", necrosis ? "swelling" : "apoptotic");
        expect(parameters.child("calcification_rate"), 0, "calcification");
        if (!necrosis) return;
        read_rates(parameters, "lysed_fluid_change_rate", "death", "lysed");
        settings_->copy(parameters.child("relative_rupture_volume"), keys_["death"], "rupture");
    }

    void read_volume(Node volume) {
        for (const auto& [from, to] :
             {std::pair{"total", "total"}, {"nuclear", "nucleus"}, {"fluid_fraction", "fluid_fraction"}})
            settings_->copy(volume.child(from), keys_["volume"], to);
        read_rates(volume, "fluid_change_rate", "volume", "rates");
        for (const char* name : {"calcified_fraction", "calcification_rate"})
            expect(volume.child(name), 0, "calcification");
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
        expect(mechanics.child("attachment_rate"), 0, "springs between cells");
        expect(mechanics.child("attachment_elastic_constant"), 0.01,
               "the stiffness of springs; an attacker's is 0.01/min");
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
        const Node basic = options.child("chemotaxis");
        const Node advanced = options.child("advanced_chemotaxis");
        for (int i = 0; (basic || advanced) && i < words_->number().substances; ++i)
            base_[words_->number().of(behavior::chemotaxis, i)] = 0;
        const std::string response = "chemotactic response to ";
        if (Settings::is_true(advanced.child("enabled"))) {
            take_each(advanced.child("chemotactic_sensitivities"), response, "substrate");
            keys_["motility"]["normalize_gradients"] = Settings::is_true(advanced.child("normalize_each_gradient"));
        } else if (Settings::is_true(basic.child("enabled"))) {
            take(basic.child("direction"), response + basic.child_value("substrate"));
        }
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
        if (std::string_view(variable.text().get()).find(',') != std::string_view::npos)
            return settings_->leave_out(variable, "a vector variable");
        keys_["custom"][variable.name()] = settings_->number(variable).value_or(0);
        if (Settings::is_true(variable.attribute("conserved").value())) keys_["conserved"].push_back(variable.name());
    }

    const Settings* settings_;
    const Vocabulary* words_;
    Json keys_;
    std::vector<double> base_;
    int phases_ = 1;
    unsigned fixed_ = 0;
};

}  // namespace

Json import_types(const Settings& settings, const Vocabulary& words) {
    const bool keeps_all =
        Settings::is_true(settings.root().first_element_by_path("options/legacy_cell_defaults_copy"));
    std::vector<Definition> definitions;
    Json types;
    for (const Node node : settings.root().child("cell_definitions").children("cell_definition")) {
        const auto parent = static_cast<std::size_t>(
            std::ranges::find(words.types(), node.attribute("parent_type").value()) - words.types().begin());
        const bool has_parent = parent < definitions.size();
        Definition definition =
            definitions.empty() ? Definition(settings, words) : definitions[has_parent ? parent : 0];
        if (!definitions.empty() && !has_parent && !keeps_all) definition.forget_activities();
        definition.read(node);
        types[node.attribute("name").value()] = definition.keys();
        definitions.push_back(std::move(definition));
    }
    return types;
}

}  // namespace vivace::agents
