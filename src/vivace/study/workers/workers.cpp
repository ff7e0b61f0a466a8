#include "vivace/study/workers/workers.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "vivace/comm/streaming.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/signals.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/process.hpp"

namespace vivace {
namespace {

using Command = std::vector<std::string>;

constexpr const char* parent_variable = "VIVACE_STUDY_PROCESS";

/// All but the device and the threads.
Command command_for(const Order& order, const Workers& workers) {
    const bool has_failed = exists(order.folder / "summary.json") && !has_checkpoint(order.folder / "checkpoint");
    Command words{workers.program,
                  "run",
                  absolute(order.snapshot),
                  "--snapshot",
                  "--out=" + absolute(order.folder).string(),
                  "--quiet",
                  has_failed ? "--force" : "--resume"};
    for (const std::string& setting : order.settings) words.push_back("--set=" + setting);
    for (const auto* flags : {&workers.flags, &order.flags}) words.insert(words.end(), flags->begin(), flags->end());
    return words;
}

Receipt receipt_for(int status, const std::string& printed) {
    if (status == -SIGTERM || status == -SIGINT || status == -SIGUSR1) return {};  // in its set-up
    if (status < 0) return {status, fmt::format("the run ended with the signal \"{}\".", strsignal(-status))};
    const std::size_t error = printed.find("error: ");
    return {status,
            error == std::string::npos ? "" : std::string(trimmed(std::string_view(printed).substr(error + 7)))};
}

/// One rank's processes.
class Crew {
public:
    Crew(const Workers& workers, const Context& context) : workers_(workers), context_(context) {}

    /// Runs this rank's share, and returns the status and the output of each of them.
    Json run(const std::vector<Command>& commands, bool gains_from_gpu,
             const std::function<void(std::size_t)>& progress) const {
        const auto ranks = static_cast<std::size_t>(context_.ranks.size());
        std::size_t next = context_.ranks.rank();
        std::vector<Seat> seats = seats_for((commands.size() + ranks - 1 - next) / ranks, gains_from_gpu);
        Json ended = Json::array();
        for (bool stopping = false, busy = true; busy; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
            const bool stops_now = !stopping && must_stop();
            stopping = stopping || stops_now;
            busy = false;
            for (Seat& seat : seats) {
                if (const std::optional<int> status = seat.process ? seat.process->status() : std::nullopt) {
                    ended.push_back({seat.order, *status, seat.process->output()});
                    seat.process.reset();
                }
                if (seat.process && stops_now) seat.process->signal(SIGTERM);
                if (!seat.process && !stopping && next < commands.size()) {
                    Command words = commands[seat.order = std::exchange(next, next + ranks)];
                    words.insert(words.end(), {"--device=" + seat.device, fmt::format("--threads={}", seat.threads)});
                    seat.process = std::make_unique<Process>(words, Process::Options{.environment = {parentage()}});
                }
                busy = busy || seat.process;
            }
            if (progress) progress(std::min(ended.size() * ranks, commands.size()));
        }
        return ended;
    }

    /// The same for all runs, which the driver reports a line at a time.
    Json run_on_ray(const std::vector<Command>& commands, bool gains_from_gpu,
                    const std::function<void(std::size_t)>& progress) const {
        const std::string input = json_text({{"commands", commands}, {"gains_from_gpu", gains_from_gpu}});
        const Process driver(workers_.ray_command, {.input = input, .takes_errors = false});
        for (bool stopping = false; !driver.status(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
            if (must_stop() && !std::exchange(stopping, true)) driver.signal(SIGTERM);
            if (progress) progress(std::ranges::count(driver.output(), '\n'));
        }
        if (driver.wait() != 0 && !must_stop())
            throw Error(driver.wait() == 2 ? Exit::bad_input : Exit::other, "Ray could not take the runs; see above.");
        Json ended = Json::array();
        std::istringstream lines(driver.output());
        for (std::string line; std::getline(lines, line);) ended.push_back(Json::parse(line));
        return ended;
    }

private:
    struct Seat {
        std::string device;
        int threads;
        std::unique_ptr<Process> process = nullptr;
        std::size_t order = 0;
    };

    static std::string parentage() { return fmt::format("{}={}", parent_variable, getpid()); }

    bool must_stop() const {
        return StopSignals::received() || (workers_.max_seconds && clock_.seconds() >= *workers_.max_seconds);
    }

    /// One for each GPU, or for each core: side by side, runs use cores better than one after another.
    std::vector<Seat> seats_for(std::size_t runs, bool gains_from_gpu) const {
        const std::string& asked = workers_.device;
        const int gpus = asked == "cuda" || (asked == "auto" && gains_from_gpu) ? cuda::count() : 0;
        const int threads = context_.device.threads();
        std::vector<std::string> devices;
        for (int gpu = workers_.rank_on_host % std::max(gpus, 1); gpu < gpus; gpu += context_.ranks_on_host) {
            if (cuda::why_unusable(gpu).empty()) devices.push_back(fmt::format("cuda:{}", gpu));
        }
        if (devices.empty()) devices.assign(asked.starts_with("cuda") ? 1 : threads, asked);
        devices.resize(std::min(devices.size(), runs));
        std::vector<Seat> seats;
        seats.reserve(devices.size());
        for (const std::string& device : devices)
            seats.push_back({device, std::max(threads / static_cast<int>(devices.size()), 1)});
        return seats;
    }

    const StopSignals signals_;
    const Stopwatch clock_;
    const Workers& workers_;
    const Context& context_;
};

}  // namespace

void with_workers(const Workers& workers, const Context& context, const std::function<void(const RunAll&)>& work) {
    const Crew crew(workers, context);
    std::vector<Command> commands;  // on the root, like the next
    std::function<void(std::size_t)> listener;
    const auto take_share = [&](bool gains_from_gpu) {
        const std::vector<Command> all = Json::from_cbor(broadcast(context.ranks, Json::to_cbor(commands)));
        return Json::to_cbor(crew.run(all, gains_from_gpu, listener));
    };
    on_root_asking<bool>(context.ranks, take_share, [&](const auto& ask) {
        const RunAll run_once = [&](const std::vector<Order>& orders,
                                    const std::function<void(std::size_t)>& progress) {
            std::vector<Receipt> receipts(orders.size());
            if (orders.empty()) return receipts;
            const auto note = [&](const Json& ended) {
                for (const Json& run : ended) receipts.at(run[0]) = receipt_for(run[1], run[2]);
            };
            commands.clear();
            for (const Order& order : orders) commands.push_back(command_for(order, workers));
            listener = progress;
            const bool gains_from_gpu = std::ranges::any_of(orders, &Order::gains_from_gpu);
            if (workers.ray_command.empty()) {
                for (const auto& share : ask(gains_from_gpu)) note(Json::from_cbor(share));
            } else {
                note(crew.run_on_ray(commands, gains_from_gpu, progress));
            }
            return receipts;
        };
        const bool side_by_side = context.device.threads() * context.ranks.size() > 1 || !workers.ray_command.empty();
        work([&](const std::vector<Order>& orders, const std::function<void(std::size_t)>& progress) {
            std::vector<Receipt> receipts = run_once(orders, progress);
            for (std::size_t i = 0; i < orders.size() && orders.size() > 1 && side_by_side; ++i) {
                if (receipts[i].message.starts_with(shortage_mark)) receipts[i] = run_once({orders[i]}, nullptr)[0];
            }
            return receipts;
        });
    });
}

void follow_study() {
    const char* parent = std::getenv(parent_variable);
    if (parent == nullptr) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // or it would hold its folder against the study that resumes
    if (std::to_string(getppid()) != parent) raise(SIGKILL);
}

}  // namespace vivace
