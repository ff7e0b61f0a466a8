// Ray is driven from Python, so a command that is given --ray goes on there.

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/process.hpp"

namespace vivace::app {
namespace {

constexpr const char* python_advice =
    "--ray needs Python 3.11 or later with Vivace's package. In Vivace's folder, run: pip install '.[ray]'";

}  // namespace

std::vector<std::string> python_command(const std::string& command, const Arguments& arguments) {
    if (under_launcher()) throw InputError("Ray starts its own processes. Use either mpirun or --ray.");
    const std::string options = json_text({{"subject", arguments.subject},
                                           {"folder", arguments.folder},
                                           {"device", arguments.device},
                                           {"threads", arguments.threads},
                                           {"settings", arguments.settings},
                                           {"max_time", arguments.max_time},
                                           {"ray", arguments.ray.value_or("")},
                                           {"resume", arguments.resume},
                                           {"force", arguments.force},
                                           {"plugins", arguments.plugins},
                                           {"quiet", arguments.quiet}},
                                          -1);

    // pip puts this program beside its environment's interpreter, and that environment need not be active.
    const auto beside = this_program().parent_path() / "python3";
    const std::string python = std::filesystem::exists(beside) ? beside.string() : "python3";
    const std::string script = fmt::format(
        "import importlib.util, runpy, sys\n"
        "sys.path = [folder for folder in sys.path if folder]\n"  // nothing is imported from the working folder
        "if not importlib.util.find_spec('vivace'): print(\"error: {}\", file=sys.stderr); sys.exit(2)\n"
        "runpy.run_module('vivace', run_name='__main__')",
        python_advice);
    return {python, "-c", script, command, options};
}

void hand_over_to_python(const std::string& command, const Arguments& arguments) {
    std::vector<std::string> words = python_command(command, arguments);
    execvp(words[0].c_str(), null_ended(words).data());
    throw InputError("{}", python_advice);
}

}  // namespace vivace::app
