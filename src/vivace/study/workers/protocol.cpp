#include "vivace/study/workers/protocol.hpp"

#include <csignal>
#include <cstring>

namespace vivace {

bool RunStatus::short_of_memory() const { return was_refused_memory || exit == -SIGKILL; }

RunStatus RunStatus::of_crash(int exit) {
    if (exit == -SIGTERM || exit == -SIGINT || exit == -SIGUSR1 || exit == static_cast<int>(Exit::stopped)) return {};
    if (exit < 0)
        return {.exit = exit, .message = fmt::format("the run was ended by a signal ({}).", strsignal(-exit))};
    return {.exit = static_cast<int>(Exit::other),
            .message = fmt::format("the run's process ended with status {}.", exit)};
}

Json to_message(const RunRequest& request) {
    Json settings = Json::array();
    for (const Setting& setting : request.settings) settings.push_back(Json::array({setting.key, setting.value}));
    return {{"source", *request.source},
            {"settings", settings},
            {"folder", request.folder.native()},
            {"is_brief", request.is_brief},
            {"gains_from_gpu", request.gains_from_gpu},
            {"max_seconds", request.max_seconds ? Json(*request.max_seconds) : Json()},
            {"batch", request.batch}};
}

RunRequest request_in(const Json& message) {
    RunRequest request{.source = std::make_shared<std::string>(message.at("source").get<std::string>()),
                       .folder = message.at("folder").get<std::string>(),
                       .is_brief = message.at("is_brief"),
                       .gains_from_gpu = message.at("gains_from_gpu"),
                       .batch = message.at("batch")};
    for (const Json& setting : message.at("settings")) request.settings.push_back({setting[0], setting[1]});
    if (const Json& seconds = message.at("max_seconds"); !seconds.is_null())
        request.max_seconds = seconds.get<double>();
    return request;
}

Json to_message(const RunStatus& status) {
    return {{"exit", status.exit},
            {"message", status.message},
            {"was_refused_memory", status.was_refused_memory},
            {"summary", status.summary},
            {"columns", status.series.columns},
            {"rows", status.series.rows}};
}

RunStatus status_in(Json message) {
    return {.exit = message.at("exit"),
            .message = message.at("message"),
            .was_refused_memory = message.at("was_refused_memory"),
            .summary = std::move(message.at("summary")),
            .series = {message.at("columns"), message.at("rows")}};
}

}  // namespace vivace
