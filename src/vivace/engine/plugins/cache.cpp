#include "vivace/engine/plugins/cache.hpp"

#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <optional>
#include <vector>

#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/temporary_folder.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/device/intrinsics.hpp"
#include "vivace/device/view.hpp"
#include "vivace/engine/plugins/table.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/process.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

/// The level that this program's own batches have, even if it was built as "native".
constexpr std::string_view plugin_simd = simd::register_bytes == 64   ? "x86-64-v4"
                                         : simd::register_bytes == 32 ? "x86-64-v3"
                                                                      : "x86-64";

std::string environment_or(const char* variable, const std::string& usual) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? value : usual;
}

/// Whether compiling needs this resource.
/// A view that knows its bounds is larger, and a plug-in must agree on that.
constexpr bool checks_bounds = sizeof(View<float>) > sizeof(float*);

bool is_in_kit(const Resource& file) { return file.name.starts_with("src/") || file.name.starts_with("python/"); }

TemporaryFolder folder_in_cache(const fs::path& cache) try {
    fs::create_directories(cache);
    return TemporaryFolder(".compiling", cache);
} catch (const std::runtime_error&) {
    throw SystemError("cannot write in {}. Set VIVACE_CACHE to a folder for plug-ins.", cache.string());
}

/// A folder of its own in which one library is made.
class PluginWorkshop {
public:
    explicit PluginWorkshop(const fs::path& cache) : folder_(folder_in_cache(cache)) {
        for (const Resource& file : resources()) {
            if (!is_in_kit(file)) continue;
            fs::create_directories((folder_ / file.name).parent_path());
            write_file(folder_ / file.name, file.content);
        }
    }

    fs::path operator/(const fs::path& name) const { return folder_ / name; }

    /// Whether the program succeeded; nothing if there is no such program.
    std::optional<bool> run(std::vector<std::string> words) const {
        try {
            return Process(std::move(words), {.log = folder_ / ".log"}).wait() == 0;
        } catch (const SystemError&) {
            return {};
        }
    }

    /// What the last program printed, without this folder's name.
    std::string output() const {
        std::string text = read_file(folder_ / ".log", 20000);
        const std::string prefix = folder_ / "";
        for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) text.erase(at, prefix.size());
        return std::string(trimmed(text));
    }

private:
    TemporaryFolder folder_;
};

/// Runs python/vivace/cellml as it was built into this program, so that it always fits the headers.
void import_cellml(const PluginWorkshop& workshop, const fs::path& source, const fs::path& header) {
    const std::string python = environment_or("VIVACE_PYTHON", "python3");
    const auto imported = workshop.run(
        {python, "-c", "import sys, runpy; sys.path[0] = sys.argv.pop(1); runpy.run_module('cellml', None, '__main__')",
         workshop / "python/vivace", "--out", header, "--", source});
    if (!imported) {
        throw InputError(
            "reading CellML needs Python with Myokit, and {} was not found. Install Python, run `pip "
            "install myokit`, and set VIVACE_PYTHON if it is not the python3 on the PATH.",
            python);
    }
    if (!*imported) throw InputError("{}", workshop.output());
}

/// The arithmetic is that of cmake/Compilers.cmake.
std::vector<std::string> compiler_command(PluginTarget target) {
    if (target == PluginTarget::cpu) {
        return {environment_or("CXX", "c++"),
                "-xc++",
                fmt::format("-march={}", plugin_simd),
                "-ffp-contract=off",
                "-fno-math-errno",
                "-fPIC",
                "-fvisibility=hidden",
                "-Wno-psabi",
                "-Wfatal-errors",
                "-Wl,-z,defs"};
    }
    // Without a card to ask, the oldest that CUDA 13 knows: the driver translates that for any later one.
    return {environment_or("CUDACXX", "nvcc"),
            "-x=cu",
            cuda::count() > 0 && cuda::why_unusable(0).empty() ? "-arch=native" : "-arch=sm_75",
            "--fmad=false",
            "--expt-relaxed-constexpr",
            "-Werror=cross-execution-space-call",
            "-Xcompiler=-fPIC,-fvisibility=hidden"};
}

}  // namespace

fs::path plugin_folder(const fs::path& source) {
    std::uint64_t kit = checks_bounds ? 1 : 0;
    for (const Resource& file : resources()) {
        if (is_in_kit(file)) kit = XXH3_64bits_withSeed(file.content.data(), file.content.size(), kit);
    }
    const fs::path user_cache = environment_or("XDG_CACHE_HOME", environment_or("HOME", ".") + "/.cache");
    return fs::absolute(environment_or("VIVACE_CACHE", user_cache / "vivace")) /
           fmt::format("{}-v{}-{}-{:016x}", checksum(source), plugin_version, plugin_simd, kit);
}

Compiled compile_plugin(const fs::path& source, PluginTarget target) {
    const fs::path folder = plugin_folder(source);
    const fs::path library = folder / (target == PluginTarget::cpu ? cpu_library : cuda_library);
    if (exists(library)) return Compiled::earlier;

    // A copy is compiled, so that it can include no file of its own that the folder's name knows nothing of.
    const PluginWorkshop workshop(folder.parent_path());
    const fs::path header = workshop / source.filename();
    if (equal_ignoring_case(source.extension().string(), ".cellml")) {
        import_cellml(workshop, source, header);
    } else {
        const std::string text = read_file(source);
        if (text.find("VIVACE_CELL_MODEL") == std::string::npos &&
            text.find("VIVACE_AGENT_BEHAVIOR") == std::string::npos) {
            throw InputError(
                "{} is no plug-in. That is a .cellml file, or a C++ header that ends with "
                "VIVACE_CELL_MODEL(Name) or VIVACE_AGENT_BEHAVIOR(Name); see docs/plugins.md.",
                source.string());
        }
        write_file(header, text);
    }

    std::vector<std::string> command = compiler_command(target);
    command.insert(command.end(), {"-std=c++20", "-O2", "-shared", "-I", workshop / "src", "-include", header, "-o",
                                   workshop / ".library", workshop / "src/vivace/plugin/entry.hpp"});
    if (checks_bounds) command.emplace_back("-DVIVACE_CHECK_BOUNDS");
    const auto succeeded = workshop.run(command);
    if (!succeeded) return Compiled::no_compiler;
    if (!*succeeded) {
        throw InputError("{} does not compile{}. Correct it, and run `vivace compile` again. {} says:\n{}",
                         source.string(),
                         target == PluginTarget::cuda ? " for CUDA (--device cpu leaves that out)" : "", command[0],
                         workshop.output());
    }
    fs::create_directories(folder);
    fs::rename(workshop / ".library", library);
    return Compiled::now;
}

}  // namespace vivace
