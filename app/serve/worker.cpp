#include "worker.hpp"

#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cases.hpp"
#include "previews.hpp"
#include "vivace/catalog/import.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/process.hpp"

namespace vivace::app::serve {
namespace {

Json check_keys(const Json& about, const Context& /*context*/) {
    load_confined(about.at("text"), about.at("path").get<std::string>());
    return Json::object();
}

Json check_inputs(const Json& about, const Context& context) {
    LoadedCase loaded = load_confined(about.at("text"), about.at("path").get<std::string>());
    Plan plan = prepare_confined(loaded, context);
    plan.sizes.emplace_back("memory", format_bytes(plan.memory.host + plan.memory.device));
    return {{"sizes", plan.sizes}, {"warnings", context.log.warnings()}};
}

/// A case to be saved beside another program's project.
Json import_beside(const Json& about, const Context& context) {
    const fs::path file = input_inside(about.at("path").get<std::string>());
    // Its paths are absolute, so it may as well have been anywhere else.
    return {{"text", moved_case(import_project(file, {}, context.log), file / "elsewhere.toml", file)}};
}

}  // namespace

std::vector<std::string> ChildOptions::after(std::vector<std::string> command) const {
    command.insert(command.begin(), this_program());
    command.push_back("--device=" + device);
    if (threads > 0) command.push_back(fmt::format("--threads={}", threads));
    if (plugins) command.emplace_back("--plugins");
    return command;
}

Json ask_worker(const ChildOptions& options, const std::string& question, const Json& about) {
    const Process worker(options.after({"serve", "--worker"}),
                         {.input = json_text({{"question", question}, {"about", about}}, -1), .takes_errors = false});
    if (const int status = worker.wait(); status != 0) {
        throw SystemError("reading the files ended early ({}). They may be too large for the memory.",
                          status < 0 ? strsignal(-status) : fmt::format("status {}", status));
    }
    Json reply = Json::parse(worker.output());
    if (reply.contains("forbidden")) throw Forbidden("{}", reply["forbidden"].get<std::string>());
    if (reply.contains("error")) throw InputError("{}", reply["error"].get<std::string>());
    return reply;
}

void answer_as_worker(const std::function<Context()>& open_context) {
    const std::map<std::string, Json (*)(const Json&, const Context&)> answers{
        {"keys", check_keys},        {"inputs", check_inputs},         {"import", import_beside},
        {"mesh", preview_mesh},      {"segmentation", preview_labels}, {"events", preview_events},
        {"outcome", preview_outcome}};
    Json reply;
    try {
        const Json request = Json::parse(std::cin);
        const auto answer = answers.find(request.at("question"));
        if (answer == answers.end()) throw InputError("there is no such question.");
        reply = answer->second(request.at("about"), open_context());
    } catch (const Forbidden& refusal) {
        reply = {{"forbidden", refusal.what()}};
    } catch (const std::exception& error) {
        reply = {{"error", error.what()}};
    }
    fmt::print("{}", json_text(reply, -1));
}

}  // namespace vivace::app::serve
