#include "vivace/core/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "vivace/core/text.hpp"

namespace vivace {
namespace {

bool is_on_terminal() {
    static const bool terminal = isatty(STDERR_FILENO) != 0;
    return terminal;
}

}  // namespace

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
    if (since_shown_.seconds() < (is_on_terminal() ? 0.1 : 30) || fraction <= first_fraction_) return;
    since_shown_ = {};
    const double left = since_first_.seconds() * (1 - fraction) / (fraction - first_fraction_);
    const std::string text = fmt::format("{:3.0f}%  {}, {} left", 100 * fraction, position, format_seconds(left));
    constexpr int width = 30;
    std::string bar;
    for (int i = 0; i < width; ++i) bar += i < fraction * width ? "█" : "░";
    show(bar + " ", text);
}

/// On a terminal, in place of what was shown last.
void Log::show(const std::string& bar, const std::string& text) {
    if (!is_on_terminal()) return print(Level::everything, text);
    std::fputs(fmt::format("\r{}{}\x1b[K", bar, text).c_str(), stderr);
    bar_shown_ = true;
}

void Log::clear_bar() {
    if (bar_shown_.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

Log::Stage::Stage(Log& log, std::string name) : log_(log), name_(std::move(name)) {
    if (log.level_ < Level::everything) return;
    ticker_ = std::async(std::launch::async, [this, over = over_.get_future()] {
        using namespace std::chrono_literals;
        for (auto wait = 1s; over.wait_for(wait) == std::future_status::timeout; wait = is_on_terminal() ? 1s : 30s)
            log_.show("", fmt::format("{}: {:.0f} s so far", name_, watch_.seconds()));
    });
}

Log::Stage::~Stage() {
    over_.set_value();
    if (ticker_.valid()) ticker_.wait();
    auto entry = std::ranges::find(log_.stages_, name_, &std::pair<std::string, double>::first);
    if (entry == log_.stages_.end()) entry = log_.stages_.emplace(entry, name_, 0);
    entry->second += watch_.seconds();
    if (watch_.seconds() >= 1) log_.note("{}: {}", name_, format_seconds(watch_.seconds()));
}

}  // namespace vivace
