#include <map>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/agents/setup/compilation.hpp"

namespace vivace::agents {
namespace {

/// A file that several keys name counts once.
void add_rules_of_files(Compilation& compilation) {
    const Vocabulary& vocabulary = compilation.model.vocabulary;
    std::set<std::filesystem::path> files;
    const auto add = [&](const std::optional<std::filesystem::path>& file) {
        if (!file || !files.insert(*file).second) return;
        InputCache::Files others;
        const auto rules = shared_input(compilation.context, Json::array({file->string(), vocabulary.key()}), others,
                                        [&] { return read_rules(*file, vocabulary); });
        std::ranges::copy(*rules, std::back_inserter(compilation.rules));
    };
    add(compilation.parameters.rules_file);
    for (const auto& [name, keys] : compilation.parameters.types) add(keys.rules_file);
}

using RulesByBehavior = std::map<int, std::vector<const StatedRule*>>;

/// The order matters where one rule sets a custom variable and another reads it. PhysiCell takes the behaviors as
/// the rules first name them. We set each variable before it is read, so that the order of the rows is free.
std::vector<int> order_of(const Compilation& compilation, const RulesByBehavior& by_behavior) {
    const CompiledModel& model = compilation.model;
    std::vector<int> order;
    std::set<int> seen;
    const std::function<void(int)> visit = [&](int which) {
        if (!by_behavior.contains(which) || !seen.insert(which).second) return;
        std::set<int> inputs;
        for (const StatedRule* stated : by_behavior.at(which)) {
            const Signal& signal = stated->rule.signal;
            if (signal.kind == Signal::custom) inputs.insert(model.vocabulary.number().custom(signal.index));
        }
        std::ranges::for_each(inputs, visit);
        order.push_back(which);
    };
    for (const auto& [which, rules] : by_behavior) visit(which);
    if (compilation.parameters.conventions)
        std::ranges::sort(order, {}, [&](int which) { return by_behavior.at(which).front(); });
    return order;
}

void add_responses(Compilation& compilation, int type) {
    CompiledModel& model = compilation.model;
    RulesByBehavior by_behavior;
    for (const StatedRule& stated : compilation.rules) {
        if (stated.type == type) by_behavior[stated.behavior].push_back(&stated);
    }
    model.types[type].first_response = static_cast<int>(model.responses.size());
    for (const int which : order_of(compilation, by_behavior)) {
        Response response{};
        response.behavior = which;
        response.first_rule = static_cast<int>(model.rules.size());
        Extent up;
        Extent down;
        for (const StatedRule* stated : by_behavior[which]) {
            model.rules.push_back(stated->rule);
            Extent& saturations = stated->rule.increases ? up : down;
            if (compilation.parameters.before_1_14()) saturations = {};  // the last rule's holds
            saturations += stated->saturation;
            response.applies_to_dead = response.applies_to_dead || stated->rule.applies_to_dead;
        }
        const double usual = model.base_of(type, which);  // which competes only where rules pull both ways
        const bool competes = !up.empty() && !down.empty() && !compilation.parameters.before_1_14();
        response.highest = up.empty() || competes ? std::max(up.high, usual) : up.high;
        response.lowest = down.empty() || competes ? std::min(down.low, usual) : down.low;
        response.end_rule = static_cast<int>(model.rules.size());
        model.responses.push_back(response);
        compilation.give_column(which);
        if (which < behavior::apoptosis && which >= model.types[type].phases)
            compilation.context.log.warn("a rule for the {} of {} has no effect: its cycle lacks that phase.",
                                         model.vocabulary.behavior_name(which), model.vocabulary.types()[type]);
    }
    model.types[type].end_response = static_cast<int>(model.responses.size());
}

void add_plugin(Compilation& compilation, int type) {
    CompiledModel& model = compilation.model;
    const std::optional<Plugin>& code = compilation.parameters.types[type].second.plugin;
    if (!code) return;
    CompiledPlugin plugin{.type = type, .code = *code, .signals = {}, .columns = {}};
    const auto hand_over = [&](const std::string& name, const Extent& range) {
        const std::vector<int> named = model.vocabulary.behaviors(name);
        if (named.size() > 1) throw InputError("\"{}\" is several behaviors. Name each.", name);
        const int which = named[0];
        const auto is_its = [&](const StatedRule& stated) { return stated.type == type && stated.behavior == which; };
        if (std::ranges::any_of(compilation.rules, is_its))
            throw InputError("both it and a rule set \"{}\". Remove the rule.", name);
        for (const double bound : {range.low, range.high}) {
            model.vocabulary.check_value(which, bound);
            compilation.regulate(type, which, bound);
        }

        compilation.give_column(which);
        plugin.columns.push_back(model.column[which]);
    };
    compilation.looking_up("type." + model.vocabulary.types()[type] + ".plugin", [&] {
        const PluginTable& table = code->table();
        for (const std::string& name : code->state_names()) hand_over("custom:" + name, {0, 0});
        for (const auto& [name, lowest, highest] : std::span(table.behaviors, table.behavior_count)) {
            if (!(lowest < highest))
                throw InputError("\"{}\" needs a lowest and a higher value, as in {{\"{}\", 0, 1}}.", name, name);
            hand_over(name, {lowest, highest});
        }
        for (const char* name : std::span(table.signals, table.signal_count))
            plugin.signals.push_back(model.vocabulary.signal(name));
        model.plugins.push_back(std::move(plugin));
    });
}

}  // namespace

void compile_rules(Compilation& compilation) {
    CompiledModel& model = compilation.model;
    add_rules_of_files(compilation);
    for (const StatedRule& stated : compilation.rules) {
        if (stated.base) model.base[model.place_of(stated.type, stated.behavior)] = *stated.base;
        compilation.regulate(stated.type, stated.behavior, stated.saturation);
    }
    for (int type = 0; type < model.vocabulary.number().types; ++type) {
        add_responses(compilation, type);
        add_plugin(compilation, type);
    }
    for (const Group& group : model.groups) {
        for (const int which : group.list->behaviors) compilation.give_column(which);
    }
}

}  // namespace vivace::agents
