#pragma once

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <vector>

namespace vivace {

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// What a run says on standard error as it goes: notes, warnings and progress.
class Log {
public:
    enum class Level { silent, warnings, everything };
    explicit Log(Level level = Level::silent) : level_(level) {}
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;
    ~Log() { clear_bar(); }

    template <class... Args> void note(fmt::format_string<Args...> format, Args&&... args) {
        print(Level::everything, fmt::format(format, std::forward<Args>(args)...));
    }

    /// A warning is given once, and is kept for the summary and the report.
    template <class... Args> void warn(fmt::format_string<Args...> format, Args&&... args) {
        add_warning(fmt::format(format, std::forward<Args>(args)...));
    }

    /// Every warning that `work` gives, also those that have been given before.
    std::vector<std::string> warnings_of(const std::function<void()>& work);

    /// Keeps a warning that has been shown already.
    void keep_warning(const std::string& warning) { warnings_.push_back(warning); }

    /// A bar with the time left on a terminal; elsewhere a line every half minute.
    void progress(double fraction, const std::string& position);
    void clear_bar();

    /// A named part of set-up or output, for as long as this lives. One that takes long shows that it is under way.
    class Stage {
    public:
        Stage(Log& log, std::string name);
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;
        ~Stage();

    private:
        Log& log_;
        std::string name_;
        Stopwatch watch_;
        std::promise<void> over_;
        std::future<void> ticker_;
    };
    /// The seconds that each kind of stage has taken, in the order in which they first ended.
    const std::vector<std::pair<std::string, double>>& stages() const { return stages_; }

    Level level() const { return level_; }
    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    void print(Level needed, const std::string& line);
    void add_warning(const std::string& warning);
    void show(const std::string& bar, const std::string& text);

    Level level_;
    std::vector<std::string> warnings_;
    std::vector<std::size_t> given_;  // for each time that one was given, its place among those
    std::vector<std::pair<std::string, double>> stages_;
    Stopwatch since_first_, since_shown_;
    double first_fraction_ = -1;
    std::atomic<bool> bar_shown_ = false;
};

}  // namespace vivace
