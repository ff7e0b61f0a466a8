#pragma once

#include <deque>
#include <map>

#include "vivace/study/workers/hosts.hpp"
#include "vivace/study/workers/protocol.hpp"

namespace vivace {

/// Deals runs to long-lived worker processes as these fall free. A worker keeps its prepared inputs from run to run.
/// One that crashes costs its run, and is replaced. For one thread at a time.
///
/// A run may take an even share of its machine's memory unasked. For more it waits until the other runs there leave
/// room, or until it is the only one that can go on. One that is still refused memory is tried once more, alone.
class WorkerPool {
public:
    using Ticket = std::size_t;
    using Ended = std::vector<std::pair<Ticket, RunStatus>>;

    explicit WorkerPool(WorkerHost& host) : host_(host) {}

    /// Where its workers will be. The first call decides that, or else the first runs do.
    std::vector<Seat> seats(bool gains_from_gpu);

    /// Runs begin in the order of their tickets.
    Ticket submit(RunRequest request);

    /// Drops a run that is waiting, or has it stop at its next pause. Either way, poll() tells of its end.
    void stop(Ticket ticket);
    void stop_all();

    /// Does the pool's work for about so many seconds at most, and returns the runs that have ended.
    Ended poll(double seconds);

    bool is_idle() const { return runs_.empty() && ended_.empty(); }

    /// Ends the workers that have nothing to do, which frees their memory.
    void retire_idle();

    /// Polls until these runs have ended, or have stopped at the token's request. `ended` hears of each.
    void run_all(std::vector<RunRequest> requests, const StopToken& stop,
                 const std::function<void(std::size_t number, RunStatus status)>& ended);
    std::vector<RunStatus> run_all(std::vector<RunRequest> requests, const StopToken& stop);

private:
    struct Run {
        RunRequest request;
        bool must_be_alone = false, had_company = false, is_stopping = false;
        int losses = 0;  // of its machine
    };

    struct Worker {
        enum class State { absent, starting, idle, running, asking, retiring };
        Seat seat;
        State state = State::absent;
        std::string machine = {};
        Ticket ticket = 0;
        double claim = 0, asked = 0;  // bytes of the host's memory
        int failed_starts = 0;

        bool has_run() const { return state == State::running || state == State::asking; }
    };

    struct Machine {
        double budget;
        int cores;
    };

    void start_workers();
    void deal();
    void grant_memory();
    void take(const Packet& packet);
    void take_end(Worker& worker, const Packet& packet);
    void finish(Ticket ticket, RunStatus status);
    void send(const Worker& worker, const Json& message);
    void retire(Worker& worker);
    std::int32_t seat_of(const Worker& worker) const { return static_cast<std::int32_t>(&worker - workers_.data()); }

    /// The other workers on its machine that have a run.
    std::vector<const Worker*> neighbors_of(const Worker& worker) const;
    bool has_room(const Worker& worker, double bytes) const;
    double allowance_of(const Worker& worker) const;

    WorkerHost& host_;
    std::vector<Worker> workers_;
    std::map<std::string, Machine> machines_;
    std::map<Ticket, Run> runs_;  // that have not ended
    std::deque<Ticket> waiting_;
    Ticket next_ticket_ = 0;
    Packets outgoing_;
    Ended ended_;
};

}  // namespace vivace
