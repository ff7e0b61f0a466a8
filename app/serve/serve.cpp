// `vivace serve`: the workbench's routes, and the server's life.

#include <csignal>
#include <nlohmann/json.hpp>

#include "../commands.hpp"
#include "cases.hpp"
#include "http.hpp"
#include "runs.hpp"
#include "viewer.hpp"
#include "vivace/catalog/examples.hpp"
#include "vivace/catalog/models.hpp"
#include "vivace/core/edit_toml.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/io/files.hpp"
#include "worker.hpp"

namespace vivace::app {
namespace serve {
namespace {

fs::path path_in(const Json& request) { return inside(request.at("path").get<std::string>()); }

void add_pages(Http& http) {
    for (const auto& [name, content] : resources()) {
        if (name.starts_with("web/") && !name.ends_with(".html")) http.page(std::string(name.substr(4)), content);
    }
    http.page("plotly.js", resource("plotly.js"));
    http.page("", resource("web/workbench/index.html"));
}

void add_folder_routes(Http& http, std::size_t most_bytes) {
    http.call("about", [=](const Json&) {
        Json about{{"folder", fs::current_path().string()}, {"version", build().version}, {"upload_limit", most_bytes}};
        for (const Model& model : models()) about["models"][model.name] = schema_of(model);
        for (const auto& [name, summary] : examples())
            about["examples"].push_back({{"name", name}, {"summary", summary}});
        return about;
    });
    http.call("files", [](const Json&) { return Json(contents().files); });
    http.call("example", [](const Json& request) {
        const std::string name = request.at("name");
        const fs::path plain = inside(fs::path(name).filename());
        const fs::path folder = fs::exists(plain) ? numbered(plain, 2) : plain;
        write_example(name, folder);
        return Json{{"path", (folder / "case.toml").string()}};
    });
    http.files(most_bytes, [](const httplib::Request& request) {
        fs::path file = output_inside(request.get_param_value("path"));
        if (fs::exists(file) && !request.has_param("replace")) throw InputError("{} already exists.", file.string());
        return file;
    });
}

void add_case_routes(Http& http, const ChildOptions& options) {
    http.call("edit", [](const Json& request) {
        const fs::path file = path_in(request);
        std::string text = edited(request.at("text"), request.value("edits", Json()));
        if (request.contains("move_to")) text = moved_case(text, file, request["move_to"].get<std::string>());
        return Json{{"text", text}, {"tree", Document(text, file).root()}};
    });
    for (const char* question : {"keys", "inputs", "import", "mesh", "segmentation", "events", "outcome"})
        http.call(question, [=](const Json& request) { return ask_worker(options, question, request); });
}

void add_run_routes(Http& http, Queue& queue, const ChildOptions& options) {
    http.call("runs", [&](const Json&) { return list_runs(queue.state()); });
    http.call("run", [&](const Json& request) { return describe_run(path_in(request), queue.state()); });
    http.call("start", [&](const Json& request) {
        const fs::path file = path_in(request);
        const std::string text = edited(request.at("text"), request.value("edits", Json()));
        ask_worker(options, "keys", {{"path", file.string()}, {"text", text}});
        const std::string run = new_run(text, file);
        queue.add(run);
        return describe_run(run, queue.state());
    });
    http.call("stop", [&](const Json& request) {
        queue.stop(path_in(request));
        return describe_run(path_in(request), queue.state());
    });
    http.call("resume", [&](const Json& request) {
        queue.add(describe_run(path_in(request), queue.state())["path"]);
        return describe_run(path_in(request), queue.state());
    });
}

void add_field_routes(Http& http, Viewer& viewer) {
    http.call("fields", [&](const Json& request) { return viewer.describe(path_in(request)); });
    http.call("view", [&](const Json& request) { return viewer.view(path_in(request), request); });
}

/// Keeps the signals that end the server from every thread started later, so that one can wait for them.
sigset_t block_endings() {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaddset(&endings, SIGHUP);  // unless under nohup
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    return endings;
}

}  // namespace
}  // namespace serve

Exit serve_command(const Arguments& arguments, const Launch& launch) {
    using namespace serve;
    if (arguments.worker) {
        Log log;
        answer_as_worker([&] { return open_context(arguments, launch, log); });
        return Exit::finished;
    }
    if (!arguments.folder.empty()) {
        fs::create_directories(arguments.folder);
        fs::current_path(arguments.folder);
    }
    const sigset_t endings = block_endings();
    std::vector<std::string> worker = worker_words(arguments);
    worker.emplace_back("--workbench");
    Queue queue({.command = worker,
                 .device = arguments.device,
                 .threads = arguments.threads > 0 ? arguments.threads : default_threads(),
                 .one_at_a_time = true});
    const ChildOptions options{"cpu", arguments.threads, arguments.plugins};  // typing must not wait for a busy GPU
    Viewer viewer;
    Http http(arguments.port);
    add_pages(http);
    add_folder_routes(http, static_cast<std::size_t>(arguments.upload_megabytes) * 1'000'000);
    add_case_routes(http, options);
    add_run_routes(http, queue, options);
    add_field_routes(http, viewer);

    fmt::print("The workbench for {} is at\n\n    {}\n\nKeep the link to yourself. Ctrl-C ends it.\n",
               fs::current_path().string(), http.link());
    std::fflush(stdout);
    const std::jthread listener([&] { http.listen(); });
    int ending = 0;
    sigwait(&endings, &ending);
    http.stop();
    if (const std::string run = queue.state().current; !run.empty())
        fmt::print(stderr, "Stopping {} with a checkpoint.\n", run);
    return Exit::finished;
}

}  // namespace vivace::app
