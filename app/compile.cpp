// The one command that compiles.

#include "commands.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/engine/plugins/cache.hpp"
#include "vivace/models/cardiac/ionic/plugin_model.hpp"
#include "vivace/models/cardiac/monodomain/limits.hpp"
#include "vivace/models/cardiac/population/tolerance.hpp"

namespace vivace::app {
namespace {

/// Those of a cell model, which are found once; nothing for another kind of plug-in.
std::optional<cardiac::CellLimits> limits_of(const std::filesystem::path& source) {
    allow_plugins();
    const Plugin plugin(source, {});
    if (plugin.table().kind != PluginKind::cell_model) return {};
    if (std::optional<cardiac::CellLimits> known = cardiac::stored_limits(plugin)) return known;
    Log log;
    const Context context{Device::cpu(), serial(), log};
    cardiac::CellLimits found = cardiac::find_limits(cardiac::plugin_cell(plugin), context);
    found.tolerance = cardiac::find_tolerance(cardiac::plugin_cell(plugin), context);
    cardiac::store_limits(plugin, found);
    return found;
}

std::string fast_path(const cardiac::CellLimits& limits) {
    const char* precision = limits.is_single ? "single" : "double";
    if (limits.lazy_time == 0) return fmt::format("{} precision; a cell is evaluated at every step", precision);
    return fmt::format("{} precision; a quiet cell is evaluated every {} ms, and every {} ms at rest", precision,
                       limits.lazy_time, limits.resting_time);
}

}  // namespace

Exit compile_command(const Arguments& arguments, const Launch& /*launch*/) {
    const std::filesystem::path source = arguments.subject;
    const auto in_words = [](Compiled result) { return result == Compiled::now ? "compiled" : "compiled earlier"; };

    const Compiled cpu = compile_plugin(source, PluginTarget::cpu);
    if (cpu == Compiled::no_compiler)
        throw InputError("no C++ compiler was found. Install g++ 12 or later, or set CXX to the path of one.");

    const std::optional<cardiac::CellLimits> limits = limits_of(source);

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
    std::vector<std::pair<std::string, std::string>> rows{
        {"CPU", in_words(cpu)}, {"CUDA", lacking.empty() ? in_words(gpu) : "left out: " + lacking}};
    if (limits) {
        rows.emplace_back("Fast tissue", fast_path(*limits));
        rows.emplace_back("Single cells",
                          limits->tolerance > 0
                              ? fmt::format("the adaptive step, at a tolerance of {} mV", limits->tolerance)
                              : "the fixed step");
    }
    if (limits && !limits->caution.empty()) rows.emplace_back("Caution", limits->caution);
    rows.emplace_back("Kept in", plugin_folder(source));
    print_aligned(rows);
    return Exit::finished;
}

}  // namespace vivace::app
