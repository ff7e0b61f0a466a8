#include <CLI/CLI.hpp>

#include <csignal>

#include "commands.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/engine/plugins/plugin.hpp"

namespace vivace::app {
namespace {

Exit dispatch(int argc, char** argv, const Launch& launch) {
    CLI::App program("Vivace: fast simulation of living matter. Start with `vivace new`.", "vivace");
    program.set_version_flag("--version", std::string(build().version));
    program.require_subcommand(0, 1);

    Arguments arguments;
    Command* chosen = nullptr;
    const auto add = [&](const char* name, Command* command, const char* summary) {
        return program.add_subcommand(name, summary)->callback([&chosen, command] { chosen = command; });
    };
    const auto add_device = [&](CLI::App* command) {
        command->add_option("--device", arguments.device, "auto, cpu, cuda or cuda:N");
        command
            ->add_option("--threads", arguments.threads, "For each rank; by default the cores, shared among the ranks")
            ->check(CLI::Range(1, 4096));
    };
    const auto add_case = [&](CLI::App* command, const std::string& kind = "CASE") {
        command->add_option(kind, arguments.subject, "A TOML file")->required();
        command->add_option("--set", arguments.settings, "Change a key of the case, as in --set time.end=100")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        command->add_flag("--plugins", arguments.plugins, "Load the compiled plug-ins that the case names");
        add_device(command);
    };

    const auto add_run = [&](CLI::App* command, const std::string& kind) {
        add_case(command, kind);
        command->add_option("--out", arguments.folder, "The results folder; by default NAME-results beside NAME.toml")
            ->type_name("DIR");
        CLI::Option* resume = command->add_flag("--resume", arguments.resume,
                                                "Go on from where the folder's work stopped, if it has any");
        command->add_flag("--force", arguments.force, "Replace the results in the folder")->excludes(resume);
        command->add_option("--max-time", arguments.max_time,
                            "Stop with a checkpoint after this wall time, such as 2h or 90min");
        command->add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
        return command;
    };
    const auto add_ray = [&](CLI::App* command) {
        command
            ->add_option_function<std::string>(
                "--ray", [&](const std::string& address) { arguments.ray = address; },
                "Run on the Ray cluster at this address, or on one started here")
            ->type_name("[ADDRESS]")
            ->expected(0, 1);
    };

    add_ray(add_run(add("run", run_command, "Run a case"), "CASE"));
    add_ray(add_run(add("sweep", sweep_command, "Run a case over a grid or a sample of values"), "STUDY"));
    add_run(add("calibrate", calibrate_command, "Fit a case's values to measurements"), "STUDY");

    CLI::App* check =
        add("check", check_command, "Validate a case; print it resolved, with its sizes and the memory it needs");
    add_case(check);
    check->add_option("--ranks", arguments.ranks, "Give the memory of one rank among this many")
        ->check(CLI::Range(1, 1 << 20));

    CLI::App* make = add("new", new_command, "List the examples, or write one to start from");
    make->add_option("EXAMPLE", arguments.subject, "Its name in the list");
    make->add_option("DIR", arguments.folder, "Where to write it");

    CLI::App* inspect = add("inspect", inspect_command, "Say what is in an input file or a checkpoint");
    inspect->add_option("FILE", arguments.subject, "A mesh, FCS file, table, checkpoint or results folder")->required();
    inspect->add_flag("--json", arguments.json, "As JSON");

    CLI::App* bring = add("import", import_command, "Turn another program's project into a case");
    bring
        ->add_option("FILE", arguments.subject,
                     "PhysiCell's settings (.xml), a ProCell project (.prc) or cuProCell's types file")
        ->required();
    bring->add_option("--out", arguments.folder, "The case file; by default it is printed")->type_name("FILE");
    bring->add_option("--set", arguments.settings, "Set a key of the case, as in --set task=fit")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);

    CLI::App* compile = add("compile", compile_command, "Compile a plug-in: your own cell model or behavior");
    compile->add_option("FILE", arguments.subject, "A C++ header, or a .cellml file")->required();
    compile->add_option("--device", arguments.device, "By default for the CPU, and for CUDA too if nvcc is found")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}));

    add("report", report_command, "Write a results folder's report.html again")
        ->add_option("DIR", arguments.folder, "A results folder")
        ->required();

    CLI::App* serve = add("serve", serve_command, "Set up, run and look at cases in a browser");
    serve->add_option("DIR", arguments.folder, "The only folder that it reads and writes; by default this one");
    serve->add_option("--port", arguments.port, "On 127.0.0.1; by default a free one")->check(CLI::Range(0, 65535));
    serve->add_option("--max-upload", arguments.upload_megabytes, "The largest file to accept; by default 2000")
        ->type_name("MB")
        ->check(CLI::Range(1, 1'000'000));
    serve->add_flag("--plugins", arguments.plugins, "Let cases load the compiled plug-ins that they name");
    serve->add_flag("--worker", arguments.worker)->group("");
    add_device(serve);

    CLI::App* worker = add("worker", worker_command, "")->group("");
    worker->add_flag("--plugins", arguments.plugins);
    worker->add_flag("--workbench", arguments.workbench);
    add_device(worker);

    CLI::App* schema = add("schema", schema_command, "Print the JSON Schema of a model's cases, for editors");
    schema->add_option("MODEL", arguments.subject, "A model's name")->required();
    schema->add_flag("--markdown", arguments.markdown, "As a page for people");

    CLI::App* bench = add("bench", bench_command, "List the benchmarks, or run one");
    bench->add_option("NAME", arguments.subject, "Its name in the list");
    bench->add_flag("--json", arguments.json, "As JSON");
    add_device(bench);

    add("info", info_command, "Print the version, SIMD level, devices and MPI library");

    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        if (launch.world().is_root()) program.exit(request);
        return Exit::finished;
    } catch (const CLI::ParseError& error) {
        throw InputError("{}\nSee `vivace --help`.", error.what());
    }
    if (chosen == nullptr) throw InputError("name a command.\n\n{}", program.help());
    if (arguments.plugins) allow_plugins();
    const bool on_all_ranks =
        std::ranges::count(std::array{run_command, sweep_command, calibrate_command, check_command, bench_command},
                           chosen) > 0;
    if (on_all_ranks && !arguments.ray) launch.require_joined();
    return on_all_ranks || launch.world().is_root() ? chosen(arguments, launch) : Exit::finished;
}

}  // namespace
}  // namespace vivace::app

int main(int argc, char** argv) {
    using vivace::Exit;
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error to report, like a full disk
    std::signal(SIGCHLD, SIG_DFL);  // were it ignored by whoever started us, no child's end could be awaited
    const vivace::Launch launch;
    const auto fail = [&](Exit status, const std::string& message) {
        launch.fail("error: " + message, static_cast<int>(status));
        return static_cast<int>(status);
    };
    try {
        return static_cast<int>(vivace::app::dispatch(argc, argv, launch));
    } catch (const vivace::Error& error) {
        return fail(error.status(), error.what());
    } catch (const std::bad_alloc&) {
        return fail(Exit::other, "the memory ran out.");
    } catch (const std::exception& error) {
        return fail(Exit::other, error.what());
    }
}
