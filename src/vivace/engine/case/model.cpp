#include "vivace/engine/case/model.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "vivace/core/describe_keys.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/setting.hpp"
#include "vivace/core/stored_keys.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/output/summary.hpp"
#include "vivace/engine/state/checkpoint.hpp"

namespace vivace {
namespace {

std::function<void(Keys&)> hand_offs_of(const Model& model) {
    return [hand_offs = model.hand_offs, store = std::any()](Keys& keys) mutable {
        if (hand_offs) hand_offs->declare(keys, store);
    };
}

/// A case's own keys, after those that all cases have.
Slot slot_of_case(Case& parameters, std::string& model, std::string& task,
                  const std::function<void(Keys&)>& hand_offs) {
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
    return description(slot_of_case(*kind.make(), model_name, task_name, hand_offs_of(model)));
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

/// The keys at which a value has been replaced, or a table added.
std::vector<std::string> keys_changed(const Json& before, const Json& after) {
    std::vector<std::string> keys;
    for (const Json& change : Json::diff(before, after)) {
        if (change["op"] == "remove" || (change["op"] == "add" && !change["value"].is_object())) continue;
        const std::string key = replaced(replaced(change["path"].get<std::string>().substr(1), "/-", ""), "/", ".");
        if (keys.empty() || keys.back() != key) keys.push_back(key);
    }
    return keys;
}

/// Whether a checkpoint's position, such as "120 of 500 ms", is the end.
bool is_at_end(const Json& position) {
    std::istringstream words(position.is_string() ? position.get<std::string>() : "");
    double done = 0;
    double all = 0;
    std::string of;
    return words >> done >> of >> all && done >= all;
}

}  // namespace

LoadedCase::LoadedCase(const Model& model, Document document)
    : model_(model.name), document_(std::move(document)), declare_hand_offs_(hand_offs_of(model)) {
    const Model::TaskKind& kind = task_of(model, document_);
    task_ = kind.name;
    revision_ = kind.revision;
    make_ = kind.make;
    parameters_ = make_();
    inputs_ = read_keys(document_, top_level());
}

LoadedCase::LoadedCase(const LoadedCase& original, Document document)
    : model_(original.model_),
      task_(original.task_),
      revision_(original.revision_),
      document_(std::move(document)),
      make_(original.make_),
      parameters_(make_()),
      declare_hand_offs_(original.declare_hand_offs_) {
    inputs_ = read_keys(document_, top_level());
}

Slot LoadedCase::top_level() { return slot_of_case(*parameters_, model_, task_, declare_hand_offs_); }

LoadedCase LoadedCase::changed(std::span<const Change> changes) {
    Json values = resolved();
    values.erase("change");
    Document document = Document::of_values(std::move(values), document_.file());
    document.restrict_to(inputs_);
    Settings settings;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const std::string key = fmt::format("change[{}]", i);
        std::ranges::move(parse_settings(changes[i].settings, document_.where(key) + ": " + key),
                          back_inserter(settings));
    }
    for (const Setting& setting : settings) document.set(setting);
    LoadedCase result(*this, std::move(document));
    const std::vector<std::string> allowed = changeable_keys(result.top_level());
    for (const Setting& setting : settings) {
        if (std::ranges::any_of(allowed, std::bind_front(lies_within, setting.key))) continue;
        throw InputError(
            "{}: {} cannot change in mid-run. {}", setting.origin, setting.key,
            allowed.empty() ? "No key of this task can." : "Those that can are " + listed(allowed, "and") + ".");
    }
    result.parameters_->follow(*parameters_);
    return result;
}

void LoadedCase::check_change(const LoadedCase& before, const LoadedCase& after, double at) const {
    Problems problems(after.document_);
    parameters_->check_change(before.parameters(), after.parameters(), at, problems);
    problems.raise();
}

void LoadedCase::check_changes(const Context& context) {
    std::unique_ptr<LoadedCase> before;
    const std::span<const Change> changes = parameters_->changes;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        if (i > 0 && changes[i].at < changes[i - 1].at) {
            throw InputError(
                "{0}: change[{1}] is earlier than the one before it. List them in the order of their times.",
                document_.where(fmt::format("change[{}]", i)), i);
        }
        auto after = std::make_unique<LoadedCase>(changed(changes.first(i + 1)));
        after->prepare(context);
        check_change(before ? *before : *this, *after, changes[i].at);
        before = std::move(after);
    }
}

LoadedCase::Kept LoadedCase::keep_stored(const Document& stored) {
    Json values = stored.root();
    parameters_->migrate_stored(values);
    const Json before = resolved();
    const bool is_extended =
        document_.gives("time.end") && value_at(before, "time.end") != value_at(values, "time.end");
    const std::vector<std::string> free_keys = parameters_->free_keys();
    const auto stays_open = [&](const std::string& path, const Key& key) {
        // The optional keys of [output] have no default of their own: they follow the end.
        const bool follows_end = path.starts_with("output.") && std::holds_alternative<Slot::Optional>(key.slot.place);
        return (is_extended && follows_end) || std::ranges::count(free_keys, path) > 0;
    };
    CompletedCase completed =
        complete_from_stored(document_, stored.extended(values, {}, ""),
                             slot_of_case(*make_(), model_, task_, std::function(declare_hand_offs_)), stays_open);
    std::unique_ptr<Case> parameters = make_();
    std::function<void(Keys&)> hand_offs = declare_hand_offs_;
    try {
        inputs_ = read_keys(completed.document, slot_of_case(*parameters, model_, task_, hand_offs));
    } catch (const InputError&) {
        return {{}, completed.retired};  // and whoever compares the two names the key that differs
    }
    document_ = std::move(completed.document);
    parameters_ = std::move(parameters);
    declare_hand_offs_ = std::move(hand_offs);
    return {keys_changed(before, resolved()), completed.retired};
}

Plan LoadedCase::prepare(const Context& context) {
    Problems problems(document_);
    Plan plan = parameters_->prepare(context, problems);
    problems.raise();
    require_memory(context, plan.memory, "this case");
    plan.inputs.insert(plan.inputs.begin(), inputs_.begin(), inputs_.end());
    check_changes(context);
    return plan;
}

void LoadedCase::check_start_from() const {
    if (!parameters_->start_from) return;
    const std::filesystem::path& folder = *parameters_->start_from;
    const Json manifest = read_manifest(checkpoint_in(folder));
    if (manifest.value("task", "") != full_task())
        throw InputError("{}: start_from names a run that is not a {}.", document_.where("start_from"), full_task());
    if (has_checkpoint(folder)) return;  // whoever names the checkpoint itself asks for just that state
    const bool says_finished = exists(folder / "summary.json") ? read_summary(folder)["status"] == "finished"
                                                               : !exists(folder / "progress.json");
    if (says_finished && is_at_end(manifest.value("position", Json()))) return;
    throw InputError(
        "{}: start_from names a run that has not finished; its checkpoint is at {}. Resume that run; or, to begin "
        "from that very state, name {}.",
        document_.where("start_from"), manifest.value("position", Json()).dump(), (folder / "checkpoint").string());
}

void LoadedCase::take_start_from(Stateful& job, const Communicator& ranks) const {
    if (!parameters_->start_from) return;
    read_checkpoint(checkpoint_in(*parameters_->start_from), job, Archive::Purpose::start_from, ranks);
}

Json LoadedCase::resolved() { return vivace::resolved(top_level()); }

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
