#include "vivace/engine/case/fingerprint.hpp"

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

constexpr std::string_view file_mark = "file ";

void flatten(const Json& tree, const std::string& path, Json& flat) {
    auto& entries = flat.get_ref<Json::object_t&>();  // whose operator[] would search them all for each new one
    if (!tree.is_structured()) {
        entries.emplace_back(path, tree);
        return;
    }
    for (const auto& [key, value] : tree.items())
        flatten(value, tree.is_array() ? fmt::format("{}[{}]", path, key) : key_path(path, key), flat);
    if (tree.is_array()) entries.emplace_back(path, fmt::format("a list of {}", tree.size()));
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

bool is_file(const Json& value) { return text_of(value).starts_with(file_mark); }

std::string shown(const Json& value) { return value.is_null() ? "not set" : value.dump(); }

}  // namespace

Json input_checksums(const std::vector<std::filesystem::path>& inputs) {
    Json checksums = Json::object();
    for (const auto& input : inputs) {
        if (!std::filesystem::is_directory(input)) {
            checksums[input.string()] = checksum(input);
        } else if (const std::filesystem::path checkpoint = checkpoint_in(input); has_checkpoint(checkpoint)) {
            checksums[input.string()] = read_manifest(checkpoint).value("state_hash", "");
        } else {
            checksums[input.string()] = text_of(read_summary(input)["state_hash"]);
        }
    }
    return checksums;
}

Json fingerprint(const Json& resolved, const Json& checksums) {
    Json flat = Json::object();
    for (const auto& [key, value] : resolved.items()) {
        if (key != "output") flatten(value, key, flat);
    }
    std::set<std::string> named;
    for (Json& value : flat) {
        if (!value.is_string() || !checksums.contains(value)) continue;
        const std::string file = value;
        named.insert(file);
        value = fmt::format("{}{}", file_mark, checksums[file].get<std::string>());
    }
    for (const auto& [file, sum] : checksums.items()) {  // those that lie beside a named one
        if (named.contains(file)) continue;
        flat["the " + std::filesystem::path(file).extension().string() + " file"] =
            fmt::format("{}{}", file_mark, sum.get<std::string>());
    }
    return flat;
}

Json without_defaults(const Json& fingerprint, const Document& document) {
    Json given = Json::object();
    for (const auto& [path, value] : fingerprint.items()) {
        if (is_file(value) || document.gives(path)) given.get_ref<Json::object_t&>().emplace_back(path, value);
    }
    return given;
}

void require_same_case(const Json& stored, const Json& current, const Document& document,
                       const std::vector<std::string>& free_keys) {
    std::map<std::string, std::array<Json, 2>> values;  // before, and now
    std::vector<std::string> paths;
    for (const int which : {0, 1}) {
        for (const auto& [path, value] : (which == 0 ? stored : current).items()) {
            if (!values.contains(path)) paths.push_back(path);
            values[path].at(which) = value;
        }
    }
    for (const std::string& path : paths) {
        if (std::ranges::any_of(free_keys, std::bind_front(lies_within, path))) continue;
        const auto& [before, now] = values[path];
        const Json& value = now.is_null() ? before : now;
        if (before == now || (path == "time.end" && now > before)) continue;
        if (before.is_null() && !is_file(value) && !document.gives(path)) continue;
        const std::string change =
            is_file(value) ? "is not the file that the checkpoint was made with"
                           : fmt::format("is {}, but was {} when the checkpoint was made", shown(now), shown(before));
        throw InputError(
            "{}: cannot resume: {} {}. Only a later time.end and [output] may change; to go on from that "
            "state with another case, use start_from.",
            document.where(path), path, change);
    }
}

}  // namespace vivace
