// The one command that compiles.

#include "commands.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/engine/plugins/cache.hpp"

namespace vivace::app {

Exit compile_command(const Arguments& arguments, const Launch& /*launch*/) {
    const std::filesystem::path source = arguments.subject;
    const auto in_words = [](Compiled result) { return result == Compiled::now ? "compiled" : "compiled earlier"; };

    const Compiled cpu = compile_plugin(source, PluginTarget::cpu);
    if (cpu == Compiled::no_compiler)
        throw InputError("no C++ compiler was found. Install g++ 12 or later, or set CXX to the path of one.");

    std::string lacking;
    Compiled gpu = Compiled::no_compiler;
    if (arguments.device == "cpu") {
        lacking = "not asked for";
    } else if (!cuda::built) {
        lacking = "this build of Vivace has no CUDA";
    } else if (gpu = compile_plugin(source, PluginTarget::cuda); gpu == Compiled::no_compiler) {
        lacking = "nvcc was not found; put it on the PATH, or set CUDACXX";
    }
    if (arguments.device == "cuda" && !lacking.empty()) throw InputError("cannot compile for CUDA: {}.", lacking);

    fmt::print("{} is ready. Name it as a `plugin` in a case, and run that with --plugins.\n", source.string());
    print_aligned({{"CPU", in_words(cpu)},
                   {"CUDA", lacking.empty() ? in_words(gpu) : "left out: " + lacking},
                   {"Kept in", plugin_folder(source)}});
    return Exit::finished;
}

}  // namespace vivace::app
