#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "vivace/core/number_type.hpp"

namespace vivace {

/// Reads rows of words and numbers from a file, and says where it stands when something is wrong.
/// Blanks, tabs, commas, semicolons and quotes all separate; lines may end in any way; a byte order mark, empty rows
/// and what follows a # are passed over.
class Scanner {
public:
    explicit Scanner(std::filesystem::path file);

    /// Moves to the next row that holds anything. False at the end of the file.
    bool next_row();
    /// The same for a row that ends in a name, which may hold commas and #.
    bool next_row_with_name();
    /// The next line as it is, even if it is empty or a comment.
    std::string_view next_line();
    bool at_end() const { return rest_.empty(); }
    bool at_row_end();
    /// Fails if the row has more than `what`.
    void end_row(std::string_view what);
    std::string_view rest_of_row();

    // The next thing in the row. `what` names it in a message.
    std::string_view word(std::string_view what);
    double number(std::string_view what);
    std::int64_t integer(std::string_view what);
    /// A count of things that follow, which the rest of the file must be long enough to hold.
    std::size_t count(std::string_view things);
    std::size_t checked_count(std::int64_t count, std::string_view things) const;

    /// For formats in which rows mean nothing: moves on to another row if this one is used up.
    Scanner& flowing();

    /// Calls `read(i)` on each of the `count` rows that end the file.
    template <class Read> void last_rows(std::size_t count, std::string_view things, const Read& read) {
        for (std::size_t i = 0; i < count; ++i) {
            if (!next_row()) fail("the file ends after {} {}, but there should be {}.", i, things, count);
            read(i);
        }
        if (next_row()) fail("there are more rows than the {} {} that there should be.", count, things);
    }

    /// Binary data, which starts after the current row.
    std::string_view bytes(std::size_t size);

    std::size_t line() const { return line_; }
    const std::filesystem::path& file() const { return file_; }

    template <class... Args> [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        fail_with(fmt::format(format, std::forward<Args>(args)...));
    }

private:
    [[noreturn]] void fail_with(const std::string& message) const;

    std::filesystem::path file_;
    std::string content_;
    std::string_view row_, rest_;
    std::size_t line_ = 0;
    bool past_binary_ = false;  // where lines mean nothing
};

/// One binary number.
double decode_number(const char* bytes, NumberType type, bool big_endian);

}  // namespace vivace
