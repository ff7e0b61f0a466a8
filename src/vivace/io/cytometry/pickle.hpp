#pragma once

// Python's pickles, as plain data. A pickle is a program, and unpickling one can run any code. Here the calls that it
// asks for are only noted, so nothing is ever imported or executed.

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace vivace {

class Pickle {
public:
    struct Value {
        enum class Kind { none, number, text, list, object };
        Kind kind = Kind::none;
        double number = 0;
        std::string text = {};
        /// A list's or tuple's members; a dictionary's keys and values in turn; or an object's maker, its arguments
        /// and then its state.
        std::vector<Value*> items = {};
    };

    /// Throws InputError, with the end of a sentence about the file.
    explicit Pickle(std::string_view bytes);
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    const Value& root() const { return *root_; }

private:
    std::deque<Value> values_;
    const Value* root_;
};

}  // namespace vivace
