#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "vivace/study/workers/pool.hpp"
#include "vivace/study/workers/worker.hpp"

namespace vivace::app::serve {

inline const std::string log_ending = ".serve.log";

/// The workbench's runs, which a pool of one worker does in turn. A run is named by its results folder, NAME. Its case
/// is NAME/case.toml or, until that is written, NAME.toml; what it prints goes to NAME.serve.log. For any thread.
class Queue {
public:
    explicit Queue(HostOptions options);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    /// Stops the current run, and waits for its checkpoint.
    ~Queue();

    void add(const std::string& run);

    /// Takes a run out of the queue, or has it stop at its next pause.
    void stop(const std::string& run);

    struct State {
        std::string current;
        bool stopping = false;
        std::deque<std::string> waiting;
    };
    State state() const;

private:
    void watch();
    void collect();

    const std::unique_ptr<WorkerHost> host_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    WorkerPool pool_{*host_};
    std::map<WorkerPool::Ticket, std::string> runs_;  // the first is the current one
    std::optional<WorkerPool::Ticket> stopping_;
    bool closing_ = false;
    std::thread thread_;
};

/// The worker's part. Files are checked only now, since they may have changed while the run was waiting.
RunResult perform_queued_run(const RunRequest& request, const OpenContext& open);

}  // namespace vivace::app::serve
