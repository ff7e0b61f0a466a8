#include "vivace/engine/context/stop_token.hpp"

#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <mutex>
#include <utility>

#include "vivace/core/log.hpp"

namespace vivace {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1};
std::atomic<int> signals_received = 0;
std::atomic<int> last_signal = 0;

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

struct StopToken::State {
    Stopwatch clock;
    std::atomic<double> deadline = INFINITY;
    std::atomic<Reason> reason = Reason::none;
    std::atomic<bool> follows_signals = false;
};

StopToken::StopToken() : state_(std::make_shared<State>()) {}

void StopToken::request(Reason reason) const { state_->reason = reason; }

void StopToken::request_after(double seconds) const { state_->deadline = state_->clock.seconds() + seconds; }

StopToken::Reason StopToken::reason() const {
    if (state_->reason != Reason::none) return state_->reason;
    const bool is_signaled = state_->follows_signals && signals_received > 0;
    return is_signaled || state_->clock.seconds() >= state_->deadline ? Reason::asked : Reason::none;
}

StopSignals::StopSignals(StopToken token) : token_(std::move(token)) {
    const std::lock_guard lock(handlers_mutex);
    if (handlers_users == 0) signals_received = last_signal = 0;
    token_.state_->follows_signals = true;
    if (handlers_users++ > 0) return;
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) sigaction(stop_signals[i], &action, &handlers_before[i]);
}

int StopSignals::release() {
    const std::lock_guard lock(handlers_mutex);
    if (!std::exchange(is_held_, false)) return 0;
    if (token_.is_requested()) token_.request(token_.reason());  // which outlasts the count of signals
    token_.state_->follows_signals = false;
    if (--handlers_users > 0) return 0;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) sigaction(stop_signals[i], &handlers_before[i], nullptr);
    return last_signal;
}

}  // namespace vivace
