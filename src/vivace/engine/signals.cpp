#include "vivace/engine/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace vivace {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1};
std::atomic<int> signals_received = 0;
std::atomic<int> last_signal = 0;
thread_local bool requested_here = false;

std::mutex handlers_mutex;
int handlers_users = 0;
std::array<struct sigaction, stop_signals.size()> handlers_before{};

void on_signal(int number) {
    last_signal = number;
    if (++signals_received < 3) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
}

}  // namespace

StopSignals::StopSignals() {
    const std::lock_guard lock(handlers_mutex);
    if (handlers_users++ > 0) return;
    signals_received = last_signal = 0;
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) sigaction(stop_signals[i], &action, &handlers_before[i]);
}

int StopSignals::release() {
    const std::lock_guard lock(handlers_mutex);
    if (!std::exchange(is_held_, false) || --handlers_users > 0) return 0;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) sigaction(stop_signals[i], &handlers_before[i], nullptr);
    return last_signal;
}

bool StopSignals::received() { return signals_received > 0; }

void StopSignals::request_for_all() { signals_received |= 1; }

void StopSignals::request() { requested_here = true; }

bool StopSignals::take_request() { return std::exchange(requested_here, false); }

}  // namespace vivace
