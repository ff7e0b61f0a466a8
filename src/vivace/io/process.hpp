#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vivace {

/// Another program at work. No shell sees its words. It has a process group of its own, so the terminal's signals
/// reach only its parent, which decides how it stops; and it is on its own even where the parent is an MPI rank.
class Process {
public:
    struct Options {
        std::string input = {};
        std::filesystem::path log = {};  ///< for its output, which is otherwise kept in memory
        bool takes_errors = true;        ///< whether standard error joins that, or stays the parent's
        int socket = -1;                 ///< to be its standard input, in place of `input`
    };

    /// The first word is looked for on the PATH. Throws SystemError.
    Process(std::vector<std::string> words, const Options& options);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    /// Kills it, unless it has ended.
    ~Process();

    /// Safe as long as this lives, since the process keeps its id until then.
    void signal(int number) const;
    /// Its exit status, or the negated signal that ended it.
    int wait() const;
    /// The same without waiting.
    std::optional<int> status() const;
    /// What it has printed.
    std::string output() const;

private:
    pid_t id_ = -1;
    int output_;
};

const std::filesystem::path& this_program();

/// The form in which exec() takes words.
std::vector<char*> null_ended(std::vector<std::string>& words);

}  // namespace vivace
