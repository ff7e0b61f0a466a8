// The commands that take a case or a device.

#include "vivace/engine/run.hpp"

#include "commands.hpp"
#include "serve/queue.hpp"
#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/io/process.hpp"
#include "vivace/study/models.hpp"
#include "vivace/study/study.hpp"
#include "vivace/study/workers/worker.hpp"

namespace vivace::app {
namespace {

const Stopwatch since_start;

Log::Level log_level(const Arguments& arguments, const Launch& launch) {
    if (!launch.world().is_root()) return Log::Level::silent;
    return arguments.quiet ? Log::Level::warnings : Log::Level::everything;
}

FolderOptions folder_options(const Arguments& arguments) {
    const std::filesystem::path file = arguments.subject;
    FolderOptions options{arguments.folder.empty() ? std::filesystem::path(file).replace_extension() += "-results"
                                                   : std::filesystem::path(arguments.folder)};
    if (arguments.resume) options.mode = ResultsFolder::Mode::resume;
    if (arguments.force) options.mode = ResultsFolder::Mode::force;
    options.title = title_of(file);
    return options;
}

Exit summarize(const RunResult& result, const Arguments& arguments, const Launch& launch) {
    if (launch.world().is_root() && !arguments.quiet)
        print_result(result, folder_options(arguments).out, since_start.seconds());
    return result.finished ? Exit::finished : Exit::stopped;
}

Exit run_study(Study& study, const Arguments& arguments, const Launch& launch) {
    const StudyOptions options{arguments.subject, folder_options(arguments), arguments.settings};
    if (arguments.device != "auto" && !arguments.ray) Device::open(arguments.device, 1);  // a wrong one is found once
    Log log(log_level(arguments, launch));
    Arguments on_cpu = arguments;
    on_cpu.device = "cpu";
    const Context context = open_context(on_cpu, launch, log);
    const StopSignals signals(context.stop);
    const HostOptions where{.command = worker_words(arguments),
                            .device = arguments.device,
                            .threads = arguments.ray ? std::max(arguments.threads, 1) : context.device.threads(),
                            .rank_on_host = launch.rank_on_host(),
                            .ranks_on_host = launch.ranks_on_host()};
    RunResult result;
    result.finished = !launch.world().is_root();  // the root's exit status tells
    const auto work = [&](WorkerHost& host) {
        WorkerPool pool(host);
        result = study(options, context, pool);
    };
    arguments.ray ? work(*ray_host(where, python_command("workers", arguments)))
                  : with_rank_host(where, context.ranks, work);
    return summarize(result, arguments, launch);
}

}  // namespace

std::vector<std::string> worker_words(const Arguments& arguments) {
    std::vector<std::string> words{this_program(), "worker"};
    if (arguments.plugins) words.emplace_back("--plugins");
    return words;
}

Exit worker_command(const Arguments& arguments, const Launch& /*launch*/) {
    serve_pool(arguments.device, arguments.workbench ? serve::perform_queued_run : variant_performer());
}

Context open_context(const Arguments& arguments, const Launch& launch, Log& log, bool gains_from_gpu) {
    const int threads = arguments.threads > 0 ? arguments.threads : default_threads(launch.ranks_on_host());
    const std::string name = arguments.device == "auto" && !gains_from_gpu ? "cpu" : arguments.device;
    Context context{Device::open(name, threads, launch.rank_on_host()), launch.world(), log, launch.ranks_on_host()};
    if (!arguments.max_time.empty()) context.stop.request_after(time_in(arguments.max_time, "s"));
    return context;
}

Exit run_command(const Arguments& arguments, const Launch& launch) {
    if (arguments.ray) hand_over_to_python("run", arguments);
    LoadedCase loaded = load_case(arguments.subject, arguments.settings);
    Log log(log_level(arguments, launch));
    const Context context = open_context(arguments, launch, log, loaded.parameters().gains_from_gpu());
    return summarize(run(loaded, context, folder_options(arguments)), arguments, launch);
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
    context.inputs = std::make_shared<InputCache>();  // for the case after each of its changes
    loaded.check_start_from();
    Plan plan = loaded.prepare(context);
    if (!launch.world().is_root()) return Exit::finished;
    fmt::print("{}\n", to_toml(loaded.resolved()));  // the rest are comments, so that the output is itself a case
    for (const auto& [name, size] : plan.sizes) fmt::print("# {}: {}\n", name, size);
    if (context.sharers() == 1) plan.memory.host += std::exchange(plan.memory.root, 0);
    fmt::print("# memory{}: about {} on the CPU alone; with a GPU, {} on the card and {} on the host\n",
               context.sharers() > 1 ? fmt::format(" of each of {} ranks", context.sharers()) : "",
               format_bytes(plan.memory.host + plan.memory.device), format_bytes(plan.memory.device),
               format_bytes(plan.memory.host));
    if (plan.memory.root > 0)
        fmt::print("# the first rank needs {} more during set-up\n", format_bytes(plan.memory.root));
    constexpr double report = 4e6;
    fmt::print("# disk: about {}\n", format_bytes(plan.disk + report));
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
        const Stopwatch watch;
        facts.update(benchmark.run(context));
        if (!facts.contains("whole_seconds")) facts.update({{"whole_seconds", watch.seconds()}, {"bytes_written", 0}});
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
