#include "vivace/engine/model.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/describe_keys.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/checkpoint.hpp"
#include "vivace/engine/job.hpp"

namespace vivace {
namespace {

std::function<void(Keys&)> hand_offs_of(const Model& model) {
    return [hand_offs = model.hand_offs, store = std::make_shared<std::any>()](Keys& keys) {
        if (hand_offs) hand_offs->declare(keys, *store);
    };
}

/// A case's own keys, after those that all cases have.
Slot top_level(Case& parameters, std::string& model, std::string& task, const std::function<void(Keys&)>& hand_offs) {
    const auto declare = [&](Keys& keys) {
        keys.add("model", model, "Which model runs.").choices({model}).required();
        keys.add("task", task, "What to do with it.").choices({task});
        keys.add("accuracy", parameters.accuracy, "The tuned path, or double precision with no shortcuts.")
            .choices({"fast", "reference"});
        keys.add("seed", parameters.seed, "Of all random numbers.").at_least(0);
        parameters.declare(keys);
        hand_offs(keys);
    };
    return {Slot::Table{declare, [&](Problems& problems) { parameters.check(problems); }}};
}

template <class Describe> auto describe(const Model& model, const Model::TaskKind& kind, const Describe& description) {
    std::string model_name = model.name;
    std::string task_name = kind.name;
    return description(top_level(*kind.make(), model_name, task_name, hand_offs_of(model)));
}

const Model::TaskKind& task_of(const Model& model, const Document& document) {
    if (!document.root().contains("task")) return model.tasks.front();
    const Json& given = document.root()["task"];
    const std::string word = given.is_string() ? given.get<std::string>() : given.dump();
    std::vector<std::string> names;
    for (const Model::TaskKind& kind : model.tasks) {
        if (equal_ignoring_case(kind.name, word)) return kind;
        names.push_back(kind.name);
    }
    throw InputError("{}: the {} model has no task \"{}\"; {}", document.where("task"), model.name, word,
                     suggestion(word, names));
}

}  // namespace

LoadedCase::LoadedCase(const Model& model, Document document)
    : model_(model.name), document_(std::move(document)), declare_hand_offs_(hand_offs_of(model)) {
    const Model::TaskKind& kind = task_of(model, document_);
    task_ = kind.name;
    parameters_ = kind.make();
    inputs_ = read_keys(document_, top_level(*parameters_, model_, task_, declare_hand_offs_));
}

Plan LoadedCase::prepare(const Context& context) {
    Problems problems(document_);
    Plan plan = parameters_->prepare(context, problems);
    problems.raise();
    require_memory(context, plan.memory, "this case");
    plan.inputs.insert(plan.inputs.begin(), inputs_.begin(), inputs_.end());
    return plan;
}

void LoadedCase::take_start_from(Job& job, const Communicator& ranks) const {
    if (!parameters_->start_from) return;
    const std::filesystem::path checkpoint = *parameters_->start_from / "checkpoint";
    if (read_manifest(checkpoint).value("task", "") != full_task())
        throw InputError("{}: start_from names a run that is not a {}.", document_.where("start_from"), full_task());
    read_checkpoint(checkpoint, job, Archive::Purpose::start_from, ranks);
}

Json LoadedCase::resolved() { return vivace::resolved(top_level(*parameters_, model_, task_, declare_hand_offs_)); }

Json schema_of(const Model& model) {
    Json tasks = Json::array();
    for (const Model::TaskKind& kind : model.tasks) {
        Json schema = describe(model, kind, json_schema);
        schema["description"] = kind.summary;
        if (!tasks.empty()) schema["required"].push_back("task");
        tasks.push_back(std::move(schema));
    }
    return {{"$schema", "http://json-schema.org/draft-07/schema#"},
            {"title", "Vivace: " + model.name},
            {"description", model.summary},
            {"oneOf", tasks}};
}

std::string reference_of(const Model& model) {
    std::string page = fmt::format(
        "# Keys of the {0} model\n\nWritten by `vivace schema {0} --markdown` from the "
        "parameters' declarations. A bare number is in the unit shown.\n",
        model.name);
    for (const Model::TaskKind& kind : model.tasks) {
        page += fmt::format("\n## `task = \"{}\"`\n\n{}\n\n{}", kind.name, kind.summary,
                            describe(model, kind, reference_table));
    }
    return page;
}

}  // namespace vivace
