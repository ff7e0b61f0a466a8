#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <optional>
#include <set>
#include <vector>
#include "vivace/core/json.hpp"

namespace vivace {

struct Setting;

/// A case as its author wrote it: a tree of values that remembers where each came from.
/// A key's path is dotted, with indices into lists: "region[0].cell.type".
class Document {
public:
    /// Parses TOML. `file` names it in messages, and paths inside it are relative to that file's folder.
    Document(std::string_view toml, const std::filesystem::path& file);

    /// A case that was given as values, as if it were that file's.
    static Document of_values(Json root, const std::filesystem::path& file);

    /// The origin of a setting that the user typed.
    static constexpr const char* command_line = "--set";

    void set(const Setting& setting);

    /// Gives the table at `path` every key of another's table that it lacks, at any depth. They keep their origins.
    void fall_back(const std::string& path, const Document& other, const std::string& other_path = "");

    /// The same with only those top-level keys that `keep` accepts.
    Document part(const std::function<bool(const std::string&)>& keep) const;

    /// The same with a tree that also has the keys at the `added` paths, which come from `origin`.
    Document extended(const Json& root, const std::vector<std::string>& added, const std::string& origin) const;

    /// From now on, each of these inputs is read from its copy.
    void redirect(std::map<std::filesystem::path, std::filesystem::path> copies) { copies_ = std::move(copies); }

    /// From now on, the case may name no other files than these.
    void restrict_to(const std::vector<std::filesystem::path>& files) { allowed_.emplace(files.begin(), files.end()); }
    /// The file to read for a path that the case gives.
    std::filesystem::path locate(const std::filesystem::path& given) const;

    std::filesystem::path file() const { return folder_ / std::filesystem::path(name_).filename(); }
    const Json& root() const { return *root_; }
    const std::filesystem::path& folder() const { return folder_; }

    /// Whether the author wrote this key.
    bool gives(const std::string& path) const { return origins_.contains(path); }

    /// Whether this key stands in the case's own text or values, and does not come from a setting or another file.
    bool is_own(const std::string& path) const;

    /// "case.toml:12" for the key, or for the nearest table above it that the author wrote.
    std::string where(std::string path) const;

private:
    /// Gives every key within a value this origin, and checks it against the limits.
    void note_origins(const Json& value, const std::string& path, const std::string& origin, std::size_t depth);

    std::shared_ptr<const Json> root_;
    std::string name_;
    std::filesystem::path folder_;
    std::map<std::string, std::string> origins_;
    std::map<std::filesystem::path, std::filesystem::path> copies_;
    std::optional<std::set<std::filesystem::path>> allowed_;
};

/// The path of `key` in the table at `parent`.
std::string key_path(std::string_view parent, std::string_view key);

/// Whether `path` is that key, or one within it.
bool lies_within(std::string_view path, std::string_view key);

/// The value at a path, or null.
Json value_at(const Json& tree, const std::string& path);

/// One value as TOML, on one line.
std::string inline_toml(const Json& value);

/// A tree as TOML, in its own order.
std::string to_toml(const Json& table);

}  // namespace vivace
