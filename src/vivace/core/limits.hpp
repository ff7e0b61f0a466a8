#pragma once

// The most that the readers take. Each is far above what real files hold, and keeps a wrong or crafted file from
// costing much time, memory or stack. docs/limits.md lists them for users.

#include <cstddef>

namespace vivace::limits {

inline constexpr std::size_t nesting = 64;  ///< of TOML, JSON and a checkpoint's values, which are walked by recursion

inline constexpr std::size_t toml_bytes = 4'000'000;
inline constexpr std::size_t toml_keys = 200'000;  ///< and lists
inline constexpr std::size_t toml_values = 1'000'000;
inline constexpr std::size_t keys_in_table = 10'000;  ///< finding one takes a pass over the others
inline constexpr std::size_t name_bytes = 250;        ///< of a key with the tables above it, or of an imported name

inline constexpr std::size_t project_bytes = 10'000'000;  ///< of ProCell
inline constexpr std::size_t settings_bytes = 4'000'000;  ///< of PhysiCell
inline constexpr std::size_t imported_kinds = 256;        ///< each of types, substances, variables and populations

inline constexpr std::size_t table_columns = 16'384;  ///< as in a spreadsheet
inline constexpr std::size_t row_bytes = 1'000'000;
inline constexpr std::size_t fcs_channels = 1024;
inline constexpr std::size_t fcs_keyword_bytes = 10'000'000;
inline constexpr std::size_t groups_of_entity = 64;  ///< in a Gmsh file; each gets a copy of a surface's triangles
inline constexpr double voxels = 2e9;

/// What zlib can reach at best, so that a header cannot ask for more than its file could hold.
inline constexpr double inflation = 1100;

/// The numbers that a file's compressed arrays may unpack to.
constexpr double unpacked_numbers(double file_bytes) { return 1e7 + 100 * file_bytes; }

/// The cells of a table, once its short rows are filled up.
constexpr double table_cells(double file_bytes) { return 4e6 + 4 * file_bytes; }

}  // namespace vivace::limits
