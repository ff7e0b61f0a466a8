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
    /// Has the effect of the first signal, on every run of the process.
    static void request_for_all();

    /// Stops only the run on this thread: for a model that has no memory to go on with.
    static void request();
    /// Whether this thread has made that request since it last asked.
    static bool take_request();

private:
    bool is_held_ = true;
};

}  // namespace vivace
