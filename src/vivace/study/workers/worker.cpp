#include "vivace/study/workers/worker.hpp"

#include <unistd.h>

#include <condition_variable>
#include <thread>

#include "vivace/core/memory_error.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/engine/run.hpp"
#include "vivace/study/workers/batch.hpp"
#include "vivace/study/workers/case_snapshot.hpp"
#include "vivace/study/workers/channel.hpp"

namespace vivace {
namespace {

/// A worker's end of the protocol. A thread of its own listens, so that a run hears of a stop while it works.
class PoolLink {
public:
    struct Assignment {
        Json message;
        StopToken stop;
    };

    PoolLink() {
        std::array<char, 256> machine{};
        gethostname(machine.data(), machine.size() - 1);
        send({{"ready", true},
              {"machine", machine.data()},
              {"cores", std::thread::hardware_concurrency()},
              {"free", Device::cpu().free_bytes()}});
        std::thread([this] { listen(); }).detach();
    }

    void send(const Json& message) const {
        Packet packet{Packet::Kind::message, 0};
        Json::to_cbor(message, packet.bytes);
        channel_.send(packet);
    }

    /// Waits for the next run.
    Assignment next() {
        std::unique_lock lock(mutex_);
        news_.wait(lock, [&] { return !request_.is_null(); });
        granted_ = request_.at("allowance");
        return {std::exchange(request_, {}), stop_};
    }

    /// As Context::reserve.
    void reserve(double bytes) {
        const std::lock_guard one_at_a_time(asking_);
        const auto held = static_cast<double>(Device::resident_bytes());
        if (held + bytes <= granted_) return;
        granted_ = held + bytes;
        std::unique_lock lock(mutex_);
        has_grant_ = false;
        send({{"ask", granted_}, {"holds", held}});
        news_.wait(lock, [&] { return has_grant_; });
    }

private:
    [[noreturn]] void listen() {
        while (const std::optional<Packet> packet = channel_.receive()) {
            Json message = Json::from_cbor(packet->bytes);
            const std::lock_guard lock(mutex_);
            if (message.contains("run")) {
                ticket_ = message.at("ticket");
                stop_ = {};
                request_ = std::move(message);
            } else if (message.contains("stop")) {
                if (message["stop"] == ticket_) stop_.request();
            } else {
                has_grant_ = true;
            }
            news_.notify_all();
        }
        std::_Exit(0);
    }

    const Channel channel_{STDIN_FILENO};
    std::mutex mutex_, asking_;
    std::condition_variable news_;
    Json request_;
    std::size_t ticket_ = 0;
    StopToken stop_;
    bool has_grant_ = false;
    double granted_ = 0;
};

RunStatus status_of(const std::function<RunResult()>& work, bool with_series) {
    const auto refused_memory = [](std::string_view reason) {
        return RunStatus{.exit = static_cast<int>(Exit::bad_input),
                         .message = fmt::format("too little memory: {}", reason),
                         .was_refused_memory = true};
    };
    try {
        RunResult result = work();
        if (result.short_of_memory) return refused_memory(result.outcome.answer);
        return {.exit = static_cast<int>(result.finished ? Exit::finished : Exit::stopped),
                .summary = std::move(result.summary),
                .series = with_series ? std::move(result.recording.series) : Series()};
    } catch (const MemoryError& error) {
        return refused_memory(error.what());
    } catch (const std::bad_alloc&) {
        return refused_memory("it ran out.");
    } catch (const Error& error) {
        return {.exit = static_cast<int>(error.status()), .message = error.what()};
    } catch (const std::exception& error) {
        return {.exit = static_cast<int>(Exit::other), .message = error.what()};
    }
}

}  // namespace

void serve_pool(const std::string& device, const Perform& perform) {
    PoolLink pool;
    const auto inputs = std::make_shared<InputCache>();
    for (;;) {
        const PoolLink::Assignment run = pool.next();
        const RunRequest request = request_in(run.message.at("run"));
        if (request.max_seconds) run.stop.request_after(*request.max_seconds);
        const auto open = [&](const LoadedCase& loaded, Log& log) {
            const int threads = run.message.at("threads");
            const bool fills_gpu = !request.batch.is_null() && request.gains_from_gpu;
            return Context{.device = fills_gpu ? Device::open(device, threads) : loaded.open_device(device, threads),
                           .ranks = serial(),
                           .log = log,
                           .stop = run.stop,
                           .inputs = inputs,
                           .reserve = [&](double bytes) { pool.reserve(bytes); }};
        };
        Device::restart_peaks();
        StopSignals signals(run.stop);
        const RunStatus status = status_of([&] { return perform(request, open); }, request.folder.empty());
        // After a failure of the system, a GPU may refuse all further work.
        const bool must_end = signals.release() != 0 || status.exit == static_cast<int>(Exit::other);
        pool.send({{"status", to_message(status)}, {"ends", must_end}});
        if (must_end) std::_Exit(static_cast<int>(Exit::stopped));
    }
}

Perform variant_performer() {
    return [source = std::string(), snapshot = std::optional<CaseSnapshot>()](const RunRequest& request,
                                                                              const OpenContext& open) mutable {
        if (!snapshot || source != *request.source) snapshot = CaseSnapshot::from_text(*request.source);
        source = *request.source;
        if (!request.batch.is_null()) return run_batch(*snapshot, request, open);
        LoadedCase loaded = snapshot->load(request.settings);
        Log silent;
        if (request.folder.empty()) return run(loaded, open(loaded, silent));
        const bool has_failed =
            exists(request.folder / "summary.json") && !has_checkpoint(request.folder / "checkpoint");
        const FolderOptions folder{.out = request.folder,
                                   .mode = has_failed ? ResultsFolder::Mode::force : ResultsFolder::Mode::resume,
                                   .title = title_of(snapshot->file()),
                                   .is_brief = request.is_brief};
        return run(loaded, open(loaded, silent), folder);
    };
}

}  // namespace vivace
