#pragma once

// Compiling plug-ins, and where the results are kept.

#include <filesystem>

namespace vivace {

inline constexpr const char* cpu_library = "cpu.so";
inline constexpr const char* cuda_library = "cuda.so";

/// The folder that holds, or would hold, a source's libraries. Its name follows from the source's content, the
/// interface's version, the SIMD level, and the headers and the CellML importer that are built into this program.
std::filesystem::path plugin_folder(const std::filesystem::path& source);

enum class PluginTarget { cpu, cuda };
enum class Compiled { now, earlier, no_compiler };

/// Compiles a C++ header or a CellML file into its folder, unless that has been done. Throws InputError, with the
/// compiler's own words, if the source will not do. Several processes may do this at once.
Compiled compile_plugin(const std::filesystem::path& source, PluginTarget target);

}  // namespace vivace
