#include "vivace/io/cytometry/pickle.hpp"

#include <charconv>
#include <map>

#include "vivace/core/error.hpp"
#include "vivace/core/scalar.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

using Value = Pickle::Value;
using Kind = Value::Kind;

/// Undoes the escapes of protocol 0: \xNN is a byte, and \uNNNN a character. In `latin` text so is any other byte.
std::string unescaped(std::string_view text, bool latin) {
    std::string result;
    const auto add_character = [&](unsigned code) {
        if (code >= 0x800) result += static_cast<char>(0xE0 | code >> 12);
        if (code >= 0x80) result += static_cast<char>((code >= 0x800 ? 0x80 : 0xC0) | (code >> 6 & 0x3F));
        result += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
    };
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned code = static_cast<unsigned char>(text[i]);
        if (text.substr(i).starts_with(latin ? "\\u" : "\\x")) {
            const std::string_view digits = text.substr(i + 2, latin ? 4 : 2);
            std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
            i += 1 + digits.size();
        } else if (!latin && code == '\\' && i + 1 < text.size()) {
            const std::size_t control = std::string_view("nrt").find(text[++i]);
            code = static_cast<unsigned char>(control < 3 ? "\n\r\t"[control] : text[i]);
        }
        latin ? add_character(code) : result.push_back(static_cast<char>(code));
    }
    return result;
}

/// The stack machine. Python's module `pickletools` documents its instructions.
class Machine {
public:
    Machine(std::string_view bytes, std::deque<Value>& values) : rest_(bytes), values_(values) {}

    Value* run() {
        for (char code = take(1)[0]; code != '.'; code = take(1)[0]) {
            if (!read_atom(code)) assemble(code);
        }
        return pop(1)[0];
    }

private:
    bool read_atom(char code) {
        switch (code) {
            case 'N':
                return push({});
            case '\x88':
                return push({Kind::number, 1});
            case '\x89':
                return push({Kind::number, 0});
            case 'F':
            case 'I':
            case 'L':
                return push({Kind::number, decimal()});
            case 'K':
                return push({Kind::number, static_cast<double>(little(1))});
            case 'M':
                return push({Kind::number, static_cast<double>(little(2))});
            case 'J':
                return push({Kind::number, static_cast<double>(static_cast<std::int32_t>(little(4)))});
            case 'G':
                return push({Kind::number, reinterpret<double>(__builtin_bswap64(little(8)))});
            case '\x8a':
                return push({Kind::number, static_cast<double>(little(little(1)))});
            case 'S': {
                const std::string_view quoted = line();
                if (quoted.size() < 2) damaged();
                return push_text(unescaped(quoted.substr(1, quoted.size() - 2), false));
            }
            case 'V':
                return push_text(unescaped(line(), true));
            case 'c':
                return line(), push_text(line());  // a module, and a name in it
            case 'U':
            case 'C':
            case '\x8c':
                return push_text(take(little(1)));
            case 'T':
            case 'B':
            case 'X':
                return push_text(take(little(4)));
            case '\x8d':
            case '\x8e':
            case '\x96':
                return push_text(take(little(8)));
            case ']':
            case ')':
            case '}':
                return push({Kind::list});
            default:
                return false;
        }
    }

    void assemble(char code) {
        switch (code) {
            case '\x80':
                return void(take(1));  // the protocol
            case '\x95':
                return void(take(8));  // the length of a frame
            case '(':
                return marks_.push_back(stack_.size());
            case 'l':
            case 't':
            case 'd':
                return void(push({Kind::list, 0, {}, pop_to_mark()}));
            case '\x85':
            case '\x86':
            case '\x87':
                return void(push({Kind::list, 0, {}, pop(code - '\x84')}));
            case 'R':
            case '\x81':
            case '\x93':
                return void(push({Kind::object, 0, {}, pop(2)}));
            case 'a':
            case 'b':
                return append(pop(1));
            case 's':
                return append(pop(2));
            case 'e':
            case 'u':
                return append(pop_to_mark());
            case 'p':
                return remember(decimal());
            case 'q':
                return remember(static_cast<double>(little(1)));
            case 'r':
                return remember(static_cast<double>(little(4)));
            case '\x94':
                return remember(static_cast<double>(memo_.size()));
            case 'g':
                return recall(decimal());
            case 'h':
                return recall(static_cast<double>(little(1)));
            case 'j':
                return recall(static_cast<double>(little(4)));
            default:
                throw InputError("has the instruction {:#04x}, which plain data do not need.", code & 0xFF);
        }
    }

    [[noreturn]] static void damaged() { throw InputError("is damaged or truncated."); }

    std::string_view take(std::size_t count) {
        if (count > rest_.size()) damaged();
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }
    std::string_view line() {
        const std::string_view text = take(rest_.find('\n'));
        take(1);
        return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0));
    }
    double decimal() {
        const std::string_view text = line();
        const auto number = parse_number<double>(text.substr(0, text.find('L')));
        if (!number || std::isnan(*number)) damaged();
        return *number;
    }
    std::uint64_t little(std::size_t count) {
        const std::string_view bytes = take(count);
        std::uint64_t value = 0;
        for (std::size_t i = count; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
        return value;
    }

    bool push(Value value) { return stack_.push_back(&values_.emplace_back(std::move(value))), true; }
    bool push_text(std::string_view text) { return push({Kind::text, 0, std::string(text)}); }
    std::vector<Value*> pop(std::size_t count) {
        if (count > stack_.size()) damaged();
        std::vector<Value*> popped(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return popped;
    }
    std::vector<Value*> pop_to_mark() {
        if (marks_.empty()) damaged();
        const std::size_t count = stack_.size() - marks_.back();
        marks_.pop_back();
        return pop(count);
    }
    Value* top() const {
        if (stack_.empty()) damaged();
        return stack_.back();
    }
    void append(const std::vector<Value*>& items) {
        top()->items.insert(top()->items.end(), items.begin(), items.end());
    }
    void remember(double key) { memo_[key] = top(); }
    void recall(double key) {
        if (!memo_.contains(key)) damaged();
        stack_.push_back(memo_[key]);
    }

    std::string_view rest_;
    std::deque<Value>& values_;
    std::vector<Value*> stack_;
    std::vector<std::size_t> marks_;
    std::map<double, Value*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view bytes) : root_(Machine(bytes, values_).run()) {}

}  // namespace vivace
