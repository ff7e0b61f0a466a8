#include "vivace/core/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "vivace/core/text.hpp"

namespace vivace {

void Log::print(Level needed, const std::string& line) {
    if (level_ < needed) return;
    clear_bar();
    std::fputs((line + "\n").c_str(), stderr);
}

void Log::add_warning(const std::string& warning) {
    given_.push_back(std::ranges::find(warnings_, warning) - warnings_.begin());
    if (given_.back() < warnings_.size()) return;
    warnings_.push_back(warning);
    print(Level::warnings, "warning: " + warning);
}

std::vector<std::string> Log::warnings_of(const std::function<void()>& work) {
    const std::size_t first = given_.size();
    work();
    std::vector<std::string> found;
    for (std::size_t i = first; i < given_.size(); ++i) found.push_back(warnings_[given_[i]]);
    return found;
}

void Log::progress(double fraction, const std::string& position) {
    if (level_ < Level::everything) return;
    if (first_fraction_ < 0) {  // a resumed run does not start at zero
        first_fraction_ = fraction;
        since_first_ = since_shown_ = {};
    }
    static const bool terminal = isatty(STDERR_FILENO) != 0;
    if (since_shown_.seconds() < (terminal ? 0.1 : 30) || fraction <= first_fraction_) return;
    since_shown_ = {};
    const double left = since_first_.seconds() * (1 - fraction) / (fraction - first_fraction_);
    const std::string text = fmt::format("{:3.0f}%  {}, {} left", 100 * fraction, position, format_seconds(left));
    if (!terminal) return print(Level::everything, text);
    constexpr int width = 30;
    std::string bar;
    for (int i = 0; i < width; ++i) bar += i < fraction * width ? "█" : "░";
    std::fputs(fmt::format("\r{} {}\x1b[K", bar, text).c_str(), stderr);
    bar_shown_ = true;
}

void Log::clear_bar() {
    if (bar_shown_) std::fputs("\r\x1b[K", stderr);
    bar_shown_ = false;
}

}  // namespace vivace
