#pragma once

#include <fmt/core.h>

#include "vivace/core/document.hpp"
#include "vivace/core/keys.hpp"

namespace vivace {

/// Collects what is wrong with a table of a case, so that the user hears of everything at once.
class Problems {
public:
    explicit Problems(const Document& document, std::string table = "")
        : document_(&document), table_(std::move(table)) {}

    /// Notes "case.toml:12: table.key MESSAGE". An empty key means the table itself.
    template <class... Args> void add(std::string_view key, fmt::format_string<Args...> message, Args&&... args) {
        add_text(key, fmt::format(message, std::forward<Args>(args)...));
    }

    /// Whether the author wrote this key of the table.
    bool given(std::string_view key) const { return document_->gives(key_path(table_, key)); }

    /// The case as it was written, before any unit was converted.
    const Document& document() const { return *document_; }

    const std::vector<std::string>& messages() const { return messages_; }

    /// Throws them as one InputError, if there are any.
    void raise() const;

private:
    void add_text(std::string_view key, const std::string& message);

    const Document* document_;
    std::string table_;
    std::vector<std::string> messages_;
};

/// Fills declared parameters from a document, or throws InputError. Returns the input files that it names.
std::vector<std::filesystem::path> read_keys(const Document& document, const Slot& parameters);

}  // namespace vivace
