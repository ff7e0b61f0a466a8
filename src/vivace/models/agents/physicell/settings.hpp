#pragma once

#include <optional>
#include <pugixml.hpp>

#include "vivace/core/document.hpp"
#include "vivace/core/log.hpp"
#include "vivace/models/agents/setup/vocabulary.hpp"

namespace vivace::agents {

/// A PhysiCell_settings.xml, whose errors name the file and the line.
class Settings {
public:
    Settings(const std::filesystem::path& file, Log& log);

    pugi::xml_node root() const { return document_.child("PhysiCell_settings"); }
    const std::filesystem::path& file() const { return file_; }
    std::string where(pugi::xml_node node) const;

    /// Nothing if the node is missing or empty.
    std::optional<double> number(pugi::xml_node node) const;
    double required_number(pugi::xml_node parent, const char* path) const;
    /// Sets `keys[key]` if the node holds a number.
    void copy(pugi::xml_node node, Json& keys, const std::string& key) const;

    static bool is_true(std::string_view text);
    static bool is_true(pugi::xml_node node) { return is_true(node.text().get()); }
    static bool is_enabled(pugi::xml_node node) { return is_true(node.attribute("enabled").value()); }

    /// Whether a release before 1.14 wrote it. The file does not say, but its tags do.
    bool is_before_1_14() const;
    /// Whether any node matches an XPath from the root.
    bool has(const char* path) const { return !root().select_node(path).node().empty(); }
    bool option(const char* name) const { return is_true(root().child("options").child(name)); }

    /// Warns; but only so often, since finding a node's line takes a pass over the file.
    void leave_out(pugi::xml_node node, std::string_view what) const;

private:
    std::string at_offset(std::ptrdiff_t offset) const;

    std::filesystem::path file_;
    std::string text_;
    pugi::xml_document document_;
    Log& log_;
    mutable int left_out_ = 0;
};

/// The [type] table, from the cell definitions.
Json import_types(const Settings& settings, const Vocabulary& vocabulary);

}  // namespace vivace::agents
