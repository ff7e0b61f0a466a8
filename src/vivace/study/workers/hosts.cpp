#include "vivace/study/workers/hosts.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "vivace/comm/streaming.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/json.hpp"
#include "vivace/device/cuda.hpp"

namespace vivace {
namespace {

class LocalHost final : public WorkerHost {
public:
    explicit LocalHost(HostOptions options) : options_(std::move(options)) {}

    /// Side by side, runs use cores better than one after another.
    std::vector<Seat> seats(bool gains_from_gpu) override {
        const std::string& asked = options_.device;
        if (options_.one_at_a_time) return {{asked, options_.threads, options_.threads}};
        const int gpus = asked == "cuda" || (asked == "auto" && gains_from_gpu) ? cuda::count() : 0;
        std::vector<std::string> devices;
        for (int gpu = options_.rank_on_host % std::max(gpus, 1); gpu < gpus; gpu += options_.ranks_on_host) {
            if (cuda::why_unusable(gpu).empty()) devices.push_back(fmt::format("cuda:{}", gpu));
        }
        if (devices.empty())
            asked.starts_with("cuda") ? devices.assign(1, asked) : devices.assign(options_.threads, "cpu");
        std::vector<Seat> seats;
        seats.reserve(devices.size());
        for (const std::string& device : devices)
            seats.push_back(
                {device, std::max(options_.threads / static_cast<int>(devices.size()), 1), options_.threads});
        return seats;
    }

    Packets exchange(const Packets& outgoing, double seconds) override {
        for (const Packet& packet : outgoing) deliver(packet);
        std::vector<std::int32_t> seats;
        std::vector<const Channel*> channels;
        for (const auto& [seat, worker] : workers_) {
            seats.push_back(seat);
            channels.push_back(worker.channel.get());
        }
        Packets incoming;
        for (const std::size_t place : Channel::ready(channels, seconds)) {
            const std::int32_t seat = seats[place];
            if (std::optional<Packet> packet = channels[place]->receive()) {
                incoming.push_back({Packet::Kind::message, seat, std::move(packet->bytes)});
            } else {
                incoming.push_back({Packet::Kind::end, seat, std::to_string(workers_.at(seat).process->wait())});
                workers_.erase(seat);
            }
        }
        return incoming;
    }

private:
    void deliver(const Packet& packet) {
        if (packet.kind == Packet::Kind::start) {
            std::vector<std::string> words = options_.command;
            words.push_back("--device=" + packet.bytes);
            workers_.try_emplace(packet.seat, std::move(words), Process::Options{.takes_errors = false});
        } else if (const auto worker = workers_.find(packet.seat); worker != workers_.end()) {
            const Channel& channel = *worker->second.channel;
            packet.kind == Packet::Kind::end ? channel.finish() : channel.send(packet);
        }
    }

    HostOptions options_;
    std::map<std::int32_t, Peer> workers_;
};

/// What the root has every rank's own host do.
struct HostCall {
    bool wants_seats = false, gains_from_gpu = false;
};

/// The ranks exchange packets in short rounds, since MPI cannot sleep on a socket and a message at once.
class RankHost final : public WorkerHost {
public:
    using Replies = std::vector<std::vector<char>>;

    RankHost(const HostOptions& options, const Communicator& ranks) : own_(options), ranks_(ranks) {}

    std::function<Replies(const HostCall&)> ask;  ///< on the root

    std::vector<Seat> seats(bool gains_from_gpu) override {
        std::vector<Json> of_rank;
        std::size_t most = 0;
        for (const std::vector<char>& reply : ask({.wants_seats = true, .gains_from_gpu = gains_from_gpu}))
            most = std::max(most, of_rank.emplace_back(Json::from_cbor(reply)).size());
        std::vector<Seat> seats;
        for (std::size_t place = 0; place < most; ++place) {
            for (int rank = 0; rank < ranks_.size(); ++rank) {
                if (place >= of_rank[rank].size()) continue;
                const Json& seat = of_rank[rank][place];
                seats.push_back({seat[0], seat[1], seat[2]});
                owners_.push_back(rank);
            }
        }
        return seats;
    }

    Packets exchange(const Packets& outgoing, double /*seconds*/) override {
        for (const Packet& packet : outgoing) outgoing_[owners_[packet.seat]] += to_bytes({&packet, 1});
        Packets incoming;
        for (const std::vector<char>& reply : ask({}))
            std::ranges::move(packets_in({reply.data(), reply.size()}), back_inserter(incoming));
        return incoming;
    }

    std::vector<char> answer(const HostCall& call) {
        std::string reply;
        if (call.wants_seats) {
            Json seats = Json::array();
            for (const Seat& seat : own_.seats(call.gains_from_gpu))
                seats.push_back({seat.device, seat.threads, seat.most_threads});
            Json::to_cbor(seats, reply);
        } else {
            constexpr double round_seconds = 0.002;
            const std::vector<char> own =
                all_to_all(ranks_, std::vector<std::span<const char>>(outgoing_.begin(), outgoing_.end()))[0];
            for (std::string& bytes : outgoing_) bytes.clear();
            reply = to_bytes(own_.exchange(packets_in({own.data(), own.size()}), round_seconds));
        }
        return {reply.begin(), reply.end()};
    }

private:
    LocalHost own_;
    const Communicator& ranks_;
    std::vector<int> owners_;                                                      // the rank of each seat
    std::vector<std::string> outgoing_ = std::vector<std::string>(ranks_.size());  // for each rank
};

class RayHost final : public WorkerHost {
public:
    RayHost(HostOptions options, std::vector<std::string> driver)
        : options_(std::move(options)), words_(std::move(driver)) {}

    /// Ray is left to close in good order.
    ~RayHost() override {
        if (!driver_) return;
        driver_->channel->finish();
        while (driver_->channel->receive()) {
        }
        driver_->process->wait();
    }

    /// The driver starts as many of these as the cluster has room for, and chooses their device.
    std::vector<Seat> seats(bool gains_from_gpu) override {
        constexpr std::size_t most = 4096;
        words_.insert(words_.end(), options_.command.begin(), options_.command.end());
        driver_.emplace(words_, Process::Options{.takes_errors = false});
        const std::string device = options_.device == "auto" && !gains_from_gpu ? "cpu" : options_.device;
        return {most, {device, options_.threads, options_.threads}};
    }

    Packets exchange(const Packets& outgoing, double seconds) override {
        const Channel* channel = driver_.value().channel.get();
        for (const Packet& packet : outgoing) channel->send(packet);
        if (Channel::ready({&channel, 1}, seconds).empty()) return {};
        if (std::optional<Packet> packet = channel->receive()) return {std::move(*packet)};
        const int status = driver_.value().process->wait();
        throw Error(status == 2 ? Exit::bad_input : Exit::other, "Ray could not take the runs; see above.");
    }

private:
    HostOptions options_;
    std::vector<std::string> words_;
    std::optional<Peer> driver_;
};

}  // namespace

std::unique_ptr<WorkerHost> local_host(HostOptions options) { return std::make_unique<LocalHost>(std::move(options)); }

void with_rank_host(const HostOptions& options, const Communicator& ranks,
                    const std::function<void(WorkerHost&)>& work) {
    if (ranks.size() == 1) return work(*local_host(options));
    RankHost host(options, ranks);
    const auto answer = [&](const HostCall& call) { return host.answer(call); };
    on_root_asking<HostCall>(ranks, answer, [&](const auto& ask) {
        host.ask = ask;
        work(host);
    });
}

std::unique_ptr<WorkerHost> ray_host(HostOptions options, std::vector<std::string> driver) {
    return std::make_unique<RayHost>(std::move(options), std::move(driver));
}

}  // namespace vivace
