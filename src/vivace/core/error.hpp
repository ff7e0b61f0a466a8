#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace vivace {

/// The program's exit statuses; 75 is the conventional "try again later".
enum class Exit { finished = 0, other = 1, bad_input = 2, numerical = 3, stopped = 75 };

/// A failure with a message meant for the user: what is wrong, where, and what to try.
class Error : public std::runtime_error {
public:
    Error(Exit status, const std::string& message) : std::runtime_error(message), status_(status) {}
    Exit status() const { return status_; }

private:
    Exit status_;
};

template <Exit Status> class ErrorWith : public Error {
public:
    template <class... Args>
    explicit ErrorWith(fmt::format_string<Args...> format, Args&&... args)
        : Error(Status, fmt::format(format, std::forward<Args>(args)...)) {}
};

using InputError = ErrorWith<Exit::bad_input>;      ///< The case, a file or the memory will not do.
using NumericalError = ErrorWith<Exit::numerical>;  ///< NaN, overflow, or a solver that does not converge.
using SystemError = ErrorWith<Exit::other>;         ///< The disk, the GPU or a library failed.

}  // namespace vivace
