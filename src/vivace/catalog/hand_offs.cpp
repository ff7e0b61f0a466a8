#include "vivace/catalog/hand_offs.hpp"

#include <nlohmann/json.hpp>

#include "vivace/catalog/dose_response.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/output/summary.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

/// The results of a finished run of this kind.
Json results_in(const fs::path& folder, const std::string& model, const std::string& task = "") {
    Json summary = read_summary(folder);
    if (summary["model"] != model || (!task.empty() && summary["task"] != task))
        throw InputError("{} does not hold the results of {}.", folder.string(), trimmed(model + " " + task));
    if (summary["status"] != "finished") throw InputError("the run in {} has not finished.", folder.string());
    return summary["results"];
}

const Json& entry_named(const Json& table, const std::string& name, std::string_view kind) {
    if (table.contains(name)) return table[name];
    std::vector<std::string> names;
    for (const auto& [known, entry] : table.items()) names.push_back(known);
    throw InputError("there is no {} \"{}\"; {}", kind, name, suggestion(name, names));
}

struct FromFit {
    fs::path results;
    std::optional<std::string> candidate;

    void declare(Keys& keys) {
        keys.add("results", results, "The results folder of the fit.").required();
        keys.add("candidate", candidate, "Whose values to take; by default the best one's.");
    }
    /// By name: each with its share and, if it divides, the true_mean and true_sd of its cycle in hours.
    Json populations() const {
        const Json fit = results_in(results, "proliferation", "fit");
        return entry_named(fit.at("candidates"), candidate.value_or(fit.at("best")), "candidate").at("populations");
    }
};

struct TypesFromFit : FromFit {
    std::int64_t cells = 1000;

    void declare(Keys& keys) {
        FromFit::declare(keys);
        keys.add("cells", cells, "Unless the case has [[cells]]: how many to mix in a ball, in the fitted shares.")
            .at_least(1);
    }
    Json case_keys() const {
        Json made;
        const Json fitted = populations();
        for (const auto& [name, population] : fitted.items()) {
            const double count = std::round(population.value("share", 1.0) * static_cast<double>(cells));
            const double radius = 10 * std::cbrt(static_cast<double>(cells));  // cells of the default size fill 60%
            made["cells"].push_back({{"type", name}, {"ball", {{"radius", radius}, {"count", count}}}});
            Json& type = made["type"][name] = {{"cycle", {{"model", "none"}}}};
            if (!population.contains("true_mean")) continue;
            // A random wait and then a fixed one have the fitted mean and standard deviation.
            const double mean = 60 * population["true_mean"].get<double>();
            const double wait = std::clamp(60 * population["true_sd"].get<double>(), 0.01 * mean, 0.99 * mean);
            type["cycle"]["model"] = "cycling_quiescent";
            type["set"] = {{"exit from cycle phase 0", 1 / wait}, {"exit from cycle phase 1", 1 / (mean - wait)}};
        }
        return made;
    }
};

struct MitosisFromFit : FromFit {
    std::optional<std::string> population;

    void declare(Keys& keys) {
        FromFit::declare(keys);
        keys.add("population", population, "Whose rate to take; by default the mean over the initial cells.");
    }
    /// Per day: the root r of 2 E[exp(-r T)] = 1, for cycle times T of the gamma law with these moments.
    static double growth_rate(const Json& fitted) {
        if (!fitted.contains("true_mean")) return 0;
        const double mean = fitted["true_mean"].get<double>() / 24;
        const double spread = std::max(std::pow(fitted["true_sd"].get<double>() / 24 / mean, 2), 1e-12);
        return std::expm1(spread * std::log(2.0)) / (spread * mean);
    }
    Json case_keys() const {
        const Json all = populations();
        double rate = 0;
        for (const Json& fitted : all) rate += fitted.value("share", 1.0) * growth_rate(fitted);
        return {
            {"growth", {{"mitosis", population ? growth_rate(entry_named(all, *population, "population")) : rate}}}};
    }
};

struct RuleFromReceptors {
    fs::path results;
    std::string response, signal, type;
    double highest_rate = 0, signal_per_dose = 1;

    void declare(Keys& keys) {
        keys.add("results", results, "The results folder of a sweep over one key, the dose.").required();
        keys.add("response", response, "Its column that measures signaling, such as mean.motifs.signal_competent.")
            .required();
        keys.add("type", type, "The cells that die.").required();
        keys.add("signal", signal, "What they sense as the dose, such as a substance.").required();
        keys.add("highest_rate", highest_rate, "Your assumption: the rate of apoptosis at full signaling.")
            .unit("1/min")
            .above(0)
            .required();
        keys.add("signal_per_dose", signal_per_dose,
                 "Your assumption: the signal that stands for one unit of the dose.")
            .above(0);
    }
    /// A list cannot be merged, so this gives the rule and its place, unless the type has it already.
    std::optional<std::pair<std::string, Json>> rule_for(const Json& given) const {
        const Json rules = value_at(entry_named(given.value("type", Json::object()), type, "type"), "rules");
        if (!rules.is_null() && !rules.is_array()) return {};  // the key's reader says so
        for (const Json& rule : rules) {
            if (value_at(rule, "signal") == signal && value_at(rule, "increases") == "apoptosis") return {};
        }
        const HillCurve hill = fit_dose_response(results, results_in(results, "study", "sweep"), response);
        return std::pair(fmt::format("type.{}.rules[{}]", type, rules.size()),
                         Json{{"signal", signal},
                              {"increases", "apoptosis"},
                              {"to", highest_rate},
                              {"half_max", hill.half_max * signal_per_dose},
                              {"power", hill.power}});
    }
};

struct StartFromAgents {
    fs::path results;

    void declare(Keys& keys) { keys.add("results", results, "The results folder of a 3-D run.").required(); }
    Json case_keys() const {
        results_in(results, "agents");
        if (!exists(results / "final_cells.csv"))
            throw InputError("{} has no final_cells.csv. Resume that run with --set output.cells=last.",
                             results.string());
        return {{"initial", Json::array({{{"cells", (results / "final_cells.csv").string()}}})}};
    }
};

/// Runs one hand-off, which returns a place in the case and the keys to go there.
template <class Source, class Make>
void hand_off(Document& document, const std::string& name, const std::optional<Source>& source, const Make& make) {
    if (!source) return;
    const std::string origin = fmt::format("{}: from.{}", document.where("from." + name), name);
    try {
        if (const std::optional<std::pair<std::string, Json>> made = make(*source))
            document.fall_back(made->first, Document::of_values({{"made", made->second}}, origin), "made");
    } catch (const InputError& error) {
        throw InputError("{}: {}", origin, error.what());
    } catch (const Json::exception&) {
        throw InputError("{}: the summary in {} is damaged.", origin, source->results.string());
    }
}

template <class Source>
void hand_off(Document& document, const std::string& name, const std::optional<Source>& source) {
    hand_off(document, name, source, [](const Source& from) { return std::pair(std::string(), from.case_keys()); });
}

struct IntoAgents {
    std::optional<TypesFromFit> proliferation;
    std::optional<RuleFromReceptors> receptors;

    void declare(Keys& keys) {
        keys.add("proliferation", proliferation, "A fit, whose populations become cell types.").shorthand("results");
        keys.add("receptors", receptors, "A dose-response, which becomes a rule for apoptosis.");
    }
    void take(Document& document) const {
        hand_off(document, "proliferation", proliferation);
        hand_off(document, "receptors", receptors,
                 [&](const RuleFromReceptors& from) { return from.rule_for(document.root()); });
    }
};

struct IntoTumor {
    std::optional<MitosisFromFit> proliferation;
    std::optional<StartFromAgents> agents;

    void declare(Keys& keys) {
        keys.add("proliferation", proliferation, "A fit, which gives growth.mitosis.").shorthand("results");
        keys.add("agents", agents, "A run, whose last cells become the initial tumor.").shorthand("results");
    }
    void take(Document& document) const {
        hand_off(document, "proliferation", proliferation);
        hand_off(document, "agents", agents);
    }
};

template <class Into> struct HandOffs {
    std::optional<Into> from;

    void declare(Keys& keys) {
        keys.add("from", from, "Other models' results, which give the keys that the case leaves out.");
    }
    static void declare_in(Keys& keys, std::any& store) {
        (store.has_value() ? std::any_cast<HandOffs&>(store) : store.emplace<HandOffs>()).declare(keys);
    }
    static void take(Document& document) {
        HandOffs sources;
        read_keys(document.part([](const std::string& key) { return key == "from"; }), slot_of(sources));
        if (sources.from) sources.from->take(document);
    }
};

}  // namespace

Model with_hand_offs(Model model) {
    if (model.name == "agents") model.hand_offs = {HandOffs<IntoAgents>::declare_in, HandOffs<IntoAgents>::take};
    if (model.name == "tumor") model.hand_offs = {HandOffs<IntoTumor>::declare_in, HandOffs<IntoTumor>::take};
    return model;
}

}  // namespace vivace
