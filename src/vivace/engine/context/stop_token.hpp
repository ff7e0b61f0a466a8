#pragma once

#include <memory>

namespace vivace {

/// Asks one run to stop at its next pause. Copies share their state, and any thread may use one.
class StopToken {
public:
    enum class Reason { none, asked, memory };

    StopToken();

    void request(Reason reason = Reason::asked) const;
    /// The same once so much wall time has passed.
    void request_after(double seconds) const;

    Reason reason() const;
    bool is_requested() const { return reason() != Reason::none; }

private:
    friend class StopSignals;
    struct State;
    std::shared_ptr<State> state_;
};

/// While one lives, SIGINT, SIGTERM and SIGUSR1 only request a stop of its token. The third signal takes its usual
/// effect, for someone who will not wait. Several may live at once, on any threads.
class StopSignals {
public:
    explicit StopSignals(StopToken token);
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals() { release(); }

    /// Ends this one early. If no other lives, returns the last signal that came, or 0: for a library's caller, whose
    /// own handler is back and has missed it.
    int release();

private:
    StopToken token_;
    bool is_held_ = true;
};

}  // namespace vivace
