#pragma once

// What each command does, apart from how its arguments are spelled (main.cpp).

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "vivace/comm/launch.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/json.hpp"
#include "vivace/engine/run/sink.hpp"

namespace vivace::app {

struct Arguments {
    std::string subject;  ///< the case, file, model, example or workload that a command is about
    std::string folder;
    std::string device = "auto";
    int threads = 0, ranks = 0;
    std::vector<std::string> settings;
    std::string max_time;
    std::optional<std::string> ray;  ///< a cluster's address, or empty for one that we start
    bool resume = false, force = false, quiet = false, json = false, markdown = false;
    bool plugins = false;
    int port = 0, upload_megabytes = 2000;
    bool worker = false;     ///< answer one question for `serve`
    bool workbench = false;  ///< whose queue a pool's worker serves, and not a study
};

using Command = Exit(const Arguments&, const Launch&);
Command run_command, check_command, sweep_command, calibrate_command, new_command, inspect_command, report_command,
    schema_command, bench_command, info_command, import_command, compile_command, serve_command, worker_command;

Context open_context(const Arguments& arguments, const Launch& launch, Log& log, bool gains_from_gpu = true);

/// The words that start a worker of a pool, less its device.
std::vector<std::string> worker_words(const Arguments& arguments);

/// Prints a run's or a study's answer, and where its report is.
void print_result(const RunResult& result, const std::filesystem::path& folder, double whole_seconds);

/// The words that start the Python package's own `command` (see python/vivace/__main__.py) with these arguments.
std::vector<std::string> python_command(const std::string& command, const Arguments& arguments);
/// Becomes that.
[[noreturn]] void hand_over_to_python(const std::string& command, const Arguments& arguments);

/// Prints names and their values in two columns.
void print_aligned(const std::vector<std::pair<std::string, std::string>>& rows);

/// Prints a tree as JSON, or for people.
void print_facts(const Json& facts, bool as_json);

}  // namespace vivace::app
