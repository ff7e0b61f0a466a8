// The commands that take a case or a device.

#include "vivace/engine/run/run.hpp"

#include "commands.hpp"
#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/catalog/models.hpp"
#include "vivace/core/memory_error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/process.hpp"
#include "vivace/study/study.hpp"

namespace vivace::app {
namespace {

Log::Level log_level(const Arguments& arguments, const Launch& launch) {
    if (!launch.world().is_root()) return Log::Level::silent;
    return arguments.quiet ? Log::Level::warnings : Log::Level::everything;
}

RunOptions run_options(const Arguments& arguments) {
    const std::filesystem::path file = arguments.subject;
    RunOptions options{arguments.folder.empty() ? std::filesystem::path(file).replace_extension() += "-results"
                                                : std::filesystem::path(arguments.folder)};
    if (arguments.resume) options.mode = ResultsFolder::Mode::resume;
    if (arguments.force) options.mode = ResultsFolder::Mode::force;
    if (!arguments.max_time.empty()) options.max_seconds = time_in(arguments.max_time, "s");
    options.title = title_of(file);
    return options;
}

Exit summarize(const RunResult& result, const Arguments& arguments, const Launch& launch) {
    if (!launch.world().is_root() || arguments.quiet) return result.finished ? Exit::finished : Exit::stopped;
    std::vector<std::pair<std::string, std::string>> rows;
    for (const auto& [label, value] : result.outcome.facts) rows.emplace_back(label, value);
    if (!result.summary.is_null()) {
        const Json& performance = result.summary["performance"];
        std::string time = format_seconds(performance["solve_seconds"]);
        if (performance.contains("hardware")) {
            time += fmt::format(" after {} of set-up, on {}", format_seconds(performance["setup_seconds"]),
                                performance["hardware"].get<std::string>());
        }
        rows.emplace_back("Time", time);
        rows.emplace_back("Report", run_options(arguments).out / "report.html");
    }
    fmt::print("{}\n", result.outcome.answer);
    print_aligned(rows);
    if (!result.finished) fmt::print("To go on, give the same command with --resume.\n");
    return result.finished ? Exit::finished : Exit::stopped;
}

/// One of a study's runs. It tells the study of a shortage of memory, which is no fault of its values.
Exit run_for_study(const Arguments& arguments, const Launch& launch) try {
    follow_study();
    const CaseSnapshot snapshot = CaseSnapshot::read(arguments.subject);
    RunOptions options = run_options(arguments);
    options.title = title_of(snapshot.file());
    LoadedCase loaded = snapshot.load(arguments.settings);
    Log log(log_level(arguments, launch));
    const RunResult result =
        run(loaded, open_context(arguments, launch, log, loaded.parameters().gains_from_gpu()), options);
    if (result.short_of_memory) throw MemoryError("{}", result.outcome.answer);
    return result.finished ? Exit::finished : Exit::stopped;
} catch (const MemoryError& error) {
    throw InputError("{}{}", shortage_mark, error.what());
} catch (const std::bad_alloc&) {
    throw InputError("{}it ran out.", shortage_mark);
}

Exit run_study(Study& study, const Arguments& arguments, const Launch& launch) {
    const StudyOptions options{arguments.subject, run_options(arguments), arguments.settings};
    Workers workers{this_program(), arguments.device, launch.rank_on_host(), options.run.max_seconds};
    if (arguments.plugins) workers.flags.emplace_back("--plugins");
    if (arguments.ray) workers.ray_command = python_command("tasks", arguments);
    if (arguments.device != "auto" && !arguments.ray) Device::open(arguments.device, 1);  // a wrong one is found once
    Log log(log_level(arguments, launch));
    const Context context = open_context(arguments, launch, log, false);
    RunResult result;
    result.finished = !launch.world().is_root();  // the root's exit status tells
    with_workers(workers, context, [&](const RunAll& run_all) { result = study(options, context, run_all); });
    return summarize(result, arguments, launch);
}

}  // namespace

Context open_context(const Arguments& arguments, const Launch& launch, Log& log, bool gains_from_gpu) {
    const int threads = arguments.threads > 0 ? arguments.threads : default_threads(launch.ranks_on_host());
    const std::string name = arguments.device == "auto" && !gains_from_gpu ? "cpu" : arguments.device;
    return {Device::open(name, threads, launch.rank_on_host()), launch.world(), log, launch.ranks_on_host()};
}

Exit run_command(const Arguments& arguments, const Launch& launch) {
    if (arguments.ray) hand_over_to_python("run", arguments);
    if (arguments.snapshot) return run_for_study(arguments, launch);
    const RunOptions options = run_options(arguments);
    LoadedCase loaded = load_case(arguments.subject, arguments.settings);
    Log log(log_level(arguments, launch));
    const Context context = open_context(arguments, launch, log, loaded.parameters().gains_from_gpu());
    return summarize(run(loaded, context, options), arguments, launch);
}

Exit sweep_command(const Arguments& arguments, const Launch& launch) { return run_study(sweep, arguments, launch); }

Exit calibrate_command(const Arguments& arguments, const Launch& launch) {
    return run_study(calibrate, arguments, launch);
}

Exit check_command(const Arguments& arguments, const Launch& launch) {
    LoadedCase loaded = load_case(arguments.subject, arguments.settings);
    Log log(log_level(arguments, launch));
    Context context = open_context(arguments, launch, log, loaded.parameters().gains_from_gpu());
    context.planned_ranks = arguments.ranks;
    loaded.check_start_from();
    const Plan plan = loaded.prepare(context);
    if (!launch.world().is_root()) return Exit::finished;
    fmt::print("{}\n", to_toml(loaded.resolved()));  // the rest are comments, so that the output is itself a case
    for (const auto& [name, size] : plan.sizes) fmt::print("# {}: {}\n", name, size);
    fmt::print("# memory{}: about {} on the CPU alone; with a GPU, {} on the card and {} on the host\n",
               context.sharers() > 1 ? fmt::format(" of each of {} ranks", context.sharers()) : "",
               format_bytes(plan.memory.host + plan.memory.device), format_bytes(plan.memory.device),
               format_bytes(plan.memory.host));
    return Exit::finished;
}

Exit bench_command(const Arguments& arguments, const Launch& launch) {
    std::vector<std::string> names;
    Json list = Json::object();
    for (const Benchmark& benchmark : all_benchmarks()) {
        names.push_back(benchmark.name);
        list[benchmark.name] = benchmark.summary;
        if (benchmark.name != arguments.subject) continue;
        // A workload's name says which device it is meant for.
        Arguments chosen = arguments;
        if (chosen.device == "auto" && benchmark.name.ends_with("-gpu")) chosen.device = "cuda";
        Log log(log_level(arguments, launch));
        const bool for_cpus = benchmark.name.ends_with("-cpu") || benchmark.name == "scaling";
        const Context context = open_context(chosen, launch, log, !for_cpus);
        Json facts{{"name", benchmark.name},
                   {"hardware", context.device.model()},
                   {"threads", context.device.threads()},
                   {"ranks", context.ranks.size()}};
        facts.update(benchmark.run(context));
        log.clear_bar();
        if (launch.world().is_root()) print_facts(facts, arguments.json);
        return Exit::finished;
    }
    if (!arguments.subject.empty()) {
        throw InputError("there is no benchmark \"{}\"; {}", arguments.subject, suggestion(arguments.subject, names));
    }
    if (launch.world().is_root()) print_facts(list, arguments.json);
    return Exit::finished;
}

}  // namespace vivace::app
