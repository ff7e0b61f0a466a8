#include "vivace/io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "vivace/comm/launch.hpp"
#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

std::optional<int> ending_of(pid_t id, int flags) {
    siginfo_t ending{};
    while (waitid(P_PID, static_cast<id_t>(id), &ending, WEXITED | WNOWAIT | flags) != 0 && errno == EINTR) {
    }
    if (ending.si_pid == 0) return {};
    return ending.si_code == CLD_EXITED ? ending.si_status : -ending.si_status;
}

}  // namespace

const std::filesystem::path& this_program() {
    static const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe");
    return path;
}

std::vector<char*> null_ended(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    return pointers;
}

// Files in memory stand in for pipes, which would need a thread each to keep from filling up.
Process::Process(std::vector<std::string> words, const Options& options)
    : output_(options.log.empty() ? memfd_create("output", MFD_CLOEXEC)
                                  : open(options.log.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    const int input = memfd_create("input", MFD_CLOEXEC);
    const auto size = std::ssize(options.input);
    int failure = output_ < 0 || pwrite(input, options.input.data(), size, 0) != size ? errno : 0;

    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "="));
        if (std::ranges::count(launcher_variables, name) + std::ranges::count(task_count_variables, name) == 0)
            environment.emplace_back(*entry);
    }

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, options.socket >= 0 ? options.socket : input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output_, STDOUT_FILENO);
    if (options.takes_errors) posix_spawn_file_actions_adddup2(&files, output_, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    if (failure == 0)
        failure = posix_spawnp(&id_, words[0].c_str(), &files, &attributes, null_ended(words).data(),
                               null_ended(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(input);
    if (failure == 0) return;
    close(output_);
    throw SystemError("cannot start {}: {}.", words[0], std::strerror(failure));
}

Process::~Process() {
    if (!status()) kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    close(output_);
}

void Process::signal(int number) const { kill(id_, number); }

int Process::wait() const { return ending_of(id_, 0).value_or(-SIGKILL); }

std::optional<int> Process::status() const { return ending_of(id_, WNOHANG); }

std::string Process::output() const { return read_file(fmt::format("/proc/self/fd/{}", output_)); }

}  // namespace vivace
