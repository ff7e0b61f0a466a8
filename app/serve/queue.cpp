#include "queue.hpp"

#include <fstream>

#include "../commands.hpp"
#include "cases.hpp"
#include "folder.hpp"
#include "vivace/engine/run.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app::serve {
namespace {

void add_to_log(const std::string& run, const std::string& error) try {
    std::ofstream(output_inside(run + log_ending), std::ios::app) << "error: " << error << '\n';
} catch (const std::runtime_error&) {  // it has been replaced by a link, which the run has been refused for
}

}  // namespace

Queue::Queue(HostOptions options) : host_(local_host(std::move(options))), thread_([this] { watch(); }) {}

Queue::~Queue() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
        pool_.stop_all();
    }
    changed_.notify_one();
    thread_.join();
}

void Queue::add(const std::string& run) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::any_of(runs_, [&](const auto& entry) { return entry.second == run; })) return;
    runs_[pool_.submit({.source = std::make_shared<std::string>(run), .folder = run})] = run;
    changed_.notify_one();
}

void Queue::stop(const std::string& run) {
    const std::lock_guard lock(mutex_);
    const auto entry = std::ranges::find_if(runs_, [&](const auto& other) { return other.second == run; });
    if (entry == runs_.end()) throw InputError("{} is not being run by this workbench.", run);
    if (entry == runs_.begin()) stopping_ = entry->first;
    pool_.stop(entry->first);
    collect();
}

Queue::State Queue::state() const {
    const std::lock_guard lock(mutex_);
    if (runs_.empty()) return {};
    State state{
        .current = runs_.begin()->second, .stopping = closing_ || stopping_ == runs_.begin()->first, .waiting = {}};
    for (auto entry = std::next(runs_.begin()); entry != runs_.end(); ++entry) state.waiting.push_back(entry->second);
    return state;
}

/// An idle worker is kept for a while, with the inputs that the next try is likely to need.
void Queue::watch() {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex_);
    while (!closing_ || !pool_.is_idle()) {
        const bool was_idle = pool_.is_idle();
        if (changed_.wait_for(lock, was_idle ? 120s : 5ms) == std::cv_status::timeout && was_idle) pool_.retire_idle();
        collect();
    }
}

void Queue::collect() try {
    for (const auto& [ticket, status] : pool_.poll(0)) {
        const std::string run = std::move(runs_.extract(ticket).mapped());
        if (!status.message.empty())
            add_to_log(run, status.message + (status.exit < 0 ? " Its last checkpoint is whole." : ""));
    }
} catch (const SystemError& error) {  // no worker can be started
    for (const auto& [ticket, run] : runs_) add_to_log(run, error.what());
    pool_.stop_all();
}

RunResult perform_queued_run(const RunRequest& request, const OpenContext& open) {
    const Stopwatch clock;
    const std::string& name = *request.source;
    const fs::path log_file = output_inside(name + log_ending);
    write_file(log_file, "");
    for (std::FILE* stream : {stdout, stderr}) {
        if (std::freopen(log_file.c_str(), "a", stream) == nullptr)
            throw SystemError("cannot write {}.", log_file.string());
        std::setvbuf(stream, nullptr, _IONBF, 0);
    }

    const fs::path folder = input_inside(name);
    const fs::path file = inside(fs::exists(folder / "case.toml") ? folder / "case.toml" : fs::path(name + ".toml"));
    const std::string text = read_file(file);
    {
        Log silent;
        LoadedCase checked = load_confined(text, file);
        prepare_confined(checked, open(checked, silent));
    }
    LoadedCase loaded = load_confined(text, file);
    Log log(Log::Level::everything);
    RunResult result =
        run(loaded, open(loaded, log), {.out = folder, .mode = ResultsFolder::Mode::resume, .title = title_of(file)});
    print_result(result, folder, clock.seconds());
    return result;
}

}  // namespace vivace::app::serve
