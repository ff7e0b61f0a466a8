#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "vivace/io/process.hpp"
#include "worker.hpp"

namespace vivace::app::serve {

inline const std::string log_ending = ".serve.log";

/// Runs cases one after another, each as `vivace run --resume`. A run is named by its results folder, NAME. Its case
/// is NAME/case.toml or, until that is written, NAME.toml; what it prints goes to NAME.serve.log.
class Queue {
public:
    explicit Queue(ChildOptions options);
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
    void work();
    void execute(const std::string& run);

    const ChildOptions options_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    State state_;
    const Process* child_ = nullptr;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace vivace::app::serve
