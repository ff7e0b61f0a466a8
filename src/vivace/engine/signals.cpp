#include "vivace/engine/signals.hpp"

#include <atomic>

namespace vivace {
namespace {

std::atomic<int> signals_received = 0;

void on_signal(int number) {
    if (++signals_received < 3) return;
    std::signal(number, SIG_DFL);
    std::raise(number);
}

}  // namespace

StopSignals::StopSignals() {
    signals_received = 0;
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < handled.size(); ++i) sigaction(handled[i], &action, &before_[i]);
}

StopSignals::~StopSignals() {
    for (std::size_t i = 0; i < handled.size(); ++i) sigaction(handled[i], &before_[i], nullptr);
}

bool StopSignals::received() { return signals_received > 0; }

void StopSignals::request() { signals_received |= 1; }

}  // namespace vivace
