#pragma once

#include <array>
#include <csignal>

namespace vivace {

/// While one lives, SIGINT, SIGTERM and SIGUSR1 only ask the run to stop at its next pause. The third signal takes
/// its usual effect, for someone who will not wait.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    static bool received();
    /// Has the effect of the first signal: for a model that cannot go on here, but could on a larger machine.
    static void request();

private:
    static constexpr std::array handled{SIGINT, SIGTERM, SIGUSR1};
    std::array<struct sigaction, handled.size()> before_{};
};

}  // namespace vivace
