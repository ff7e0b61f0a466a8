#pragma once

namespace vivace {

/// While one lives, SIGINT, SIGTERM and SIGUSR1 only ask the run to stop at its next pause. The third signal takes
/// its usual effect, for someone who will not wait. Several may live at once, on any threads.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals() { release(); }

    /// Ends this one early. If no other lives, returns the last signal that came, or 0: for a library's caller, whose
    /// own handler is back and has missed it.
    int release();

    static bool received();
    /// Has the effect of the first signal: for a model that cannot go on here, but could on a larger machine.
    static void request();

private:
    bool is_held_ = true;
};

}  // namespace vivace
