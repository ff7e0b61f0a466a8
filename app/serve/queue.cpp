#include "queue.hpp"

#include <csignal>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "folder.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app::serve {

Queue::Queue(ChildOptions options) : options_(std::move(options)), thread_([this] { work(); }) {}

Queue::~Queue() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = state_.stopping = true;
        if (child_ != nullptr) child_->signal(SIGTERM);
    }
    changed_.notify_one();
    thread_.join();
}

void Queue::add(const std::string& run) {
    const std::lock_guard lock(mutex_);
    if (run == state_.current || std::ranges::count(state_.waiting, run) > 0) return;
    state_.waiting.push_back(run);
    changed_.notify_one();
}

void Queue::stop(const std::string& run) {
    const std::lock_guard lock(mutex_);
    if (std::erase(state_.waiting, run) > 0) return;
    if (run != state_.current) throw InputError("{} is not being run by this workbench.", run);
    state_.stopping = true;
    if (child_ != nullptr) child_->signal(SIGTERM);
}

Queue::State Queue::state() const {
    const std::lock_guard lock(mutex_);
    return state_;
}

void Queue::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return closing_ || !state_.waiting.empty(); });
        if (closing_) return;
        const std::string run = state_.current = state_.waiting.front();
        state_.waiting.pop_front();
        lock.unlock();
        fs::path log;
        try {
            log = output_inside(run + log_ending);
            write_file(log, "");
            execute(run);
        } catch (const std::exception& error) {
            std::ofstream(log, std::ios::app) << "error: " << error.what() << '\n';
        }
        lock.lock();
        state_.current.clear();
        state_.stopping = false;
    }
}

void Queue::execute(const std::string& run) {
    // The check comes now, since files may have changed while the run was waiting.
    const fs::path folder = input_inside(run);
    const fs::path file = inside(fs::exists(folder / "case.toml") ? folder / "case.toml" : fs::path(run + ".toml"));
    ask_worker(options_, "inputs", {{"path", file.string()}, {"text", read_file(file)}});

    std::unique_lock lock(mutex_);
    if (state_.stopping) return;
    // "./" keeps a name from being taken for an option.
    const Process child(options_.after({"run", "." / file, "--out", "." / folder, "--resume"}),
                        {.log = inside(run + log_ending)});
    child_ = &child;
    lock.unlock();
    const int status = child.wait();
    lock.lock();
    child_ = nullptr;
    if (status < 0 && !(state_.stopping && status == -SIGTERM))
        throw SystemError("the run was ended by a signal ({}). Its last checkpoint is whole.", strsignal(-status));
}

}  // namespace vivace::app::serve
