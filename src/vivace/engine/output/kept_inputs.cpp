#include "vivace/engine/output/kept_inputs.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

void copy_into(ResultsFolder& folder, const fs::path& file, const fs::path& name) {
    if (exists(folder.path() / name) && checksum(folder.path() / name) == checksum(file)) return;
    folder.publish(name, [&](const fs::path& partial) {
        if (std::error_code error; !copy_file(file, partial, fs::copy_options::overwrite_existing, error))
            throw SystemError("cannot write {}: {}.", (folder.path() / name).string(), error.message());
    });
}

}  // namespace

KeptInputs keep_inputs(ResultsFolder& folder, const std::vector<fs::path>& inputs, const KeepOptions& options) {
    KeptInputs kept;
    std::map<fs::path, std::set<fs::path>> by_stem;
    for (const fs::path& input : inputs) {
        const fs::path name = weakly_canonical(input).lexically_relative(weakly_canonical(folder.path()));
        if (folder.is_input(name)) {
            kept[input] = name;
        } else if (is_regular_file(input) && input.native().find('\n') == std::string::npos) {  // a ledger has lines
            by_stem[input.parent_path() / input.stem()].insert(input);
        }
    }
    std::set<fs::path> taken;
    const auto is_free = [&](const fs::path& name) {
        if (taken.contains(name) || folder.is_input(name)) return false;
        return folder.files().contains(name) || !exists(symlink_status(folder.path() / name));
    };
    for (const auto& [stem, files] : by_stem) {
        double bytes = 0;
        for (const fs::path& file : files) bytes += static_cast<double>(file_size(file));
        if (bytes > options.most_bytes) continue;
        const fs::path below = stem.lexically_relative(options.base).parent_path();
        fs::path place = below.empty() || *below.begin() == ".." ? "inputs" : "inputs" / below;
        const auto fits = [&](const fs::path& file) { return is_free(place / file.filename()); };
        for (int number = 2; !std::ranges::all_of(files, fits); ++number) place = fmt::format("inputs/{}", number);
        for (const fs::path& file : files) {
            const fs::path name = place / file.filename();
            copy_into(folder, file, name);
            taken.insert(name);
            kept[file] = name;
        }
    }
    return kept;
}

Json naming_copies(Json resolved, const KeptInputs& kept) {
    if (resolved.is_string()) {
        const auto copy = kept.find(resolved.get<std::string>());
        return copy == kept.end() ? resolved : Json(copy->second.string());
    }
    if (!resolved.is_structured()) return resolved;
    for (Json& value : resolved) value = naming_copies(std::move(value), kept);
    return resolved;
}

}  // namespace vivace
