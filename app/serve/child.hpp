#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace vivace::app::serve {

/// This program, started again. Runs and the reading of users' files happen in children, so that a crash, or the
/// end of the memory, takes nothing else with it.
class Child {
public:
    /// It reads `input`. What it prints goes to the file `log`, or without one is kept for output().
    Child(std::vector<std::string> arguments, std::string_view input, const std::filesystem::path& log = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// Safe from another thread, and after the end: the process keeps its id until this object goes.
    void signal(int number) const;

    /// The exit status, or minus the signal that ended it.
    int wait() const;

    std::string output() const;

private:
    pid_t id_ = -1;
    int output_ = -1;
};

}  // namespace vivace::app::serve
