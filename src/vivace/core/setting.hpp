#pragma once

#include <nlohmann/json.hpp>

#include "vivace/core/document.hpp"

namespace vivace {

/// A value for one key of a case.
struct Setting {
    std::string key;  ///< a path, such as "region[0].tag"
    Json value;
    std::string origin = Document::command_line;  ///< which messages blame for it

    /// "KEY=VALUE", which parse_setting() reads back.
    std::string text() const { return key + "=" + inline_toml(value); }
};

using Settings = std::vector<Setting>;

/// Reads "KEY=VALUE", where VALUE is TOML or a bare word. Throws InputError.
Setting parse_setting(std::string_view assignment, const std::string& origin = Document::command_line);
Settings parse_settings(const std::vector<std::string>& assignments,
                        const std::string& origin = Document::command_line);

}  // namespace vivace
