#include "vivace/models/agents/setup/compile.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/agents/setup/behavior_units.hpp"
#include "vivace/models/agents/setup/compilation.hpp"

namespace vivace::agents {
namespace {

Vocabulary vocabulary_of(const Parameters& parameters) {
    std::vector<std::string> substances;
    std::vector<std::string> types;
    std::vector<std::string> customs;
    for (const auto& [name, keys] : parameters.substances) substances.push_back(name);
    for (const auto& [name, keys] : parameters.types) {
        types.push_back(name);
        for (const auto& [variable, value] : keys.custom) {
            if (std::ranges::find(customs, variable) == customs.end()) customs.push_back(variable);
        }
    }
    return {substances, types, customs, parameters.before_1_14()};
}

}  // namespace

void Compilation::looking_up(const std::string& key, const std::function<void()>& look_up) {
    try {
        look_up();
    } catch (const InputError& error) {
        problems.add(key, "is wrong: {}", error.what());
    }
}

Column& Compilation::give_column(int which) {
    if (model.column[which] < 0) {
        model.column[which] = static_cast<int>(model.behavior_columns.size());
        model.behavior_columns.push_back(
            {.name = model.vocabulary.behavior_name(which), .initial = 0.0, .table_unit = reported_unit(model, which)});
    }
    return model.behavior_columns[model.column[which]];
}

void Compilation::regulate(int type, int which, double value) {
    model.regulated[model.place_of(type, which)] = true;
    named.emplace(type, which);
    reached.push_back({.type = type, .behavior = which, .value = value});
}

CompiledModel compile(Parameters& parameters, std::int64_t seed, const Context& context, Problems& problems) {
    CompiledModel model;
    model.parameters = &parameters;
    model.seed = seed;
    model.space = parameters.domain.space;
    model.vocabulary = vocabulary_of(parameters);
    const Numbering& number = model.vocabulary.number();
    model.column.assign(number.behaviors(), -1);
    model.regulated.assign(number.types * number.behaviors(), false);

    Compilation compilation{.parameters = parameters, .model = model, .context = context.alone(), .problems = problems};
    fail_together(context.ranks, [&] {
        for (const auto& [name, keys] : parameters.types) {
            if (keys.plugin) keys.plugin->on(context.device);  // which throws unless it is compiled for that
        }
        compile_groups(compilation);
        compile_types(compilation);
        compile_rules(compilation);
        compile_features(compilation);
        compile_steps(compilation);
        compile_substances(compilation);
        problems.raise();
    });
    return model;
}

}  // namespace vivace::agents
