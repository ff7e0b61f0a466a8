#include "runs.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "cases.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app::serve {
namespace {

/// A file that a run may not have written yet, or may remove at any moment.
struct Trace {
    std::string text;
    double written = 0;  ///< in seconds since 1970

    explicit Trace(const std::string& name) {
        try {
            const fs::path file = inside(name);
            if (!fs::exists(file)) return;
            const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(file));
            text = read_file(file, 1U << 24);
            written = std::chrono::duration<double>(time.time_since_epoch()).count();
        } catch (const std::runtime_error&) {
            text.clear();
        }
    }

    Json at(const char* key) const {
        const Json tree = Json::parse(text, nullptr, false);
        return tree.is_object() ? tree.value(key, Json()) : Json();
    }
};

Json model_of(const std::string& toml) {
    try {
        return Document(toml, "case.toml").root().value("model", Json());
    } catch (const InputError&) {
        return {};
    }
}

Json line_about(const std::string& run, const Queue::State& queue) {
    const Trace summary(run + "/summary.json"), progress(run + "/progress.json");
    const Trace log(run + log_ending), submitted(run + ".toml");
    const double latest = std::max({summary.written, progress.written, log.written, submitted.written});
    Json line{{"path", run}, {"time", latest}, {"model", summary.at("model")}, {"status", summary.at("status")}};
    line["has_results"] = !line["status"].is_null();
    if (line["status"].is_null()) line.update({{"status", "stopped"}, {"model", model_of(submitted.text)}});
    if (line["status"] == "failed") line["error"] = summary.at("error");

    const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    const std::size_t error = ("\n" + log.text).find("\nerror: ");
    if (run == queue.current) {
        line["status"] = queue.stopping ? "stopping" : "running";
    } else if (std::ranges::count(queue.waiting, run) > 0) {
        line["status"] = "queued";
    } else if (error != std::string::npos && log.written >= std::max(summary.written, progress.written)) {
        line.update({{"status", "failed"}, {"error", log.text.substr(error + std::string_view("error: ").size())}});
    } else if (progress.written > summary.written) {
        line["status"] = now - progress.written < 60 ? "elsewhere" : "stopped";
    }
    if (progress.written > 0)
        line.update({{"fraction", progress.at("fraction")}, {"position", progress.at("position")}});
    return line;
}

}  // namespace

Json list_runs(const Queue::State& queue) {
    const Contents found = contents();
    std::set<std::string> names(found.results.begin(), found.results.end());
    for (const std::string& file : found.files) {
        if (file.ends_with(log_ending)) names.insert(file.substr(0, file.size() - log_ending.size()));
    }
    Json lines = Json::array();
    for (const std::string& run : names) lines.push_back(line_about(run, queue));
    std::sort(lines.begin(), lines.end(), [](const Json& a, const Json& b) { return a["time"] > b["time"]; });
    return lines;
}

Json describe_run(const std::string& run, const Queue::State& queue) {
    Json about = line_about(inside(run), queue);
    if (about["time"] == 0 && !fs::exists(inside(run + "/vivace.files"))) throw InputError("there is no run {}.", run);
    about["files"] = Json::array();
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(inside(run), absent)) {
        const std::string name = entry.path().filename();
        if (entry.is_symlink(absent) || !entry.is_regular_file(absent) || name.starts_with('.')) continue;
        about["files"].push_back({{"name", name}, {"bytes", entry.file_size(absent)}});
    }
    return about;
}

std::string new_run(const std::string& toml, const fs::path& file) {
    static std::mutex numbering;
    const std::lock_guard lock(numbering);
    const fs::path name = file.stem() == "case" && file.has_parent_path() ? file.parent_path().filename() : file.stem();
    std::string run = numbered(inside("runs" / name), 1);
    const fs::path copy = output_inside(run + ".toml");
    write_file(copy, moved_case(toml, file, copy));
    write_file(output_inside(run + log_ending), "");
    return run;
}

}  // namespace vivace::app::serve
