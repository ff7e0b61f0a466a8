#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "vivace/core/json.hpp"

namespace vivace {

/// A case as its author wrote it: a tree of values that remembers where each came from.
/// A key's path is dotted, with indices into lists: "region[0].cell.type".
class Document {
public:
    /// Parses TOML. `file` names it in messages, and paths inside it are relative to that file's folder.
    Document(std::string_view toml, const std::filesystem::path& file);

    /// Applies "KEY=VALUE", where VALUE is TOML or a bare word.
    void set(std::string_view assignment);

    const Json& root() const { return *root_; }
    const std::filesystem::path& folder() const { return folder_; }

    /// Whether the author wrote this key.
    bool gives(const std::string& path) const { return origins_.contains(path); }

    /// "case.toml:12" for the key, or for the nearest table above it that the author wrote.
    std::string where(std::string path) const;

private:
    std::shared_ptr<const Json> root_;
    std::string name_;
    std::filesystem::path folder_;
    std::map<std::string, std::string> origins_;
};

/// The path of `key` in the table at `parent`.
std::string key_path(std::string_view parent, std::string_view key);

/// A tree as TOML, in its own order.
std::string to_toml(const Json& table);

}  // namespace vivace
