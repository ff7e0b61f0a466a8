#include "child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app::serve {

// Files in memory stand in for pipes, which would need a thread each to keep from filling up.
Child::Child(std::vector<std::string> arguments, std::string_view input, const std::filesystem::path& log)
    : output_(log.empty() ? memfd_create("output", MFD_CLOEXEC)
                          : open(log.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    arguments.insert(arguments.begin(), program);
    std::vector<char*> words(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();

    const int source = memfd_create("input", MFD_CLOEXEC);
    int failure = output_ < 0 || pwrite(source, input.data(), input.size(), 0) != std::ssize(input) ? errno : 0;

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, source, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output_, STDOUT_FILENO);
    if (!log.empty()) posix_spawn_file_actions_adddup2(&files, output_, STDERR_FILENO);

    // A group of its own keeps the terminal's signals from it: the server decides how a run stops.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    if (failure == 0) failure = posix_spawn(&id_, program.c_str(), &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(source);
    if (failure == 0) return;
    close(output_);
    throw SystemError("cannot start {}: {}.", program, std::strerror(failure));
}

Child::~Child() {
    waitpid(id_, nullptr, 0);
    close(output_);
}

void Child::signal(int number) const { kill(id_, number); }

int Child::wait() const {
    siginfo_t ending{};
    waitid(P_PID, static_cast<id_t>(id_), &ending, WEXITED | WNOWAIT);
    return ending.si_code == CLD_EXITED ? ending.si_status : -ending.si_status;
}

std::string Child::output() const { return read_file(fmt::format("/proc/self/fd/{}", output_)); }

}  // namespace vivace::app::serve
