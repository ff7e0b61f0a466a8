#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vivace/io/process.hpp"

namespace vivace {

/// What passes between a pool and the hosts of its workers. python/vivace/_ray/workers.py has the same layout.
struct Packet {
    enum class Kind : std::int32_t {
        message,  ///< to or from a worker, in CBOR
        start,    ///< a worker in this seat, with the device that the bytes name
        end,      ///< that worker. In reply, or after a crash, the bytes are its exit status in digits
        lost      ///< the worker has gone with its machine
    };
    Kind kind;
    std::int32_t seat;
    std::string bytes = {};
};

using Packets = std::vector<Packet>;

/// Each packet as its kind, its seat and its length in 32 bits each, and then its bytes.
std::string to_bytes(std::span<const Packet> packets);
Packets packets_in(std::string_view bytes);

/// One end of a socket that carries packets.
class Channel {
public:
    explicit Channel(int socket) : socket_(socket) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    /// A packet for an end that has closed is dropped; receive() tells of that.
    void send(const Packet& packet) const;
    /// Waits for a packet. There is none once the other end has closed.
    std::optional<Packet> receive() const;
    /// Tells the other end that no more will come.
    void finish() const;

    /// The places in the list of those that have something to receive, within so many seconds.
    static std::vector<std::size_t> ready(std::span<const Channel* const> channels, double seconds);

private:
    int socket_;
};

/// A program whose standard input is a channel to us.
struct Peer {
    Peer(std::vector<std::string> words, Process::Options options);

    std::unique_ptr<Channel> channel;
    std::unique_ptr<Process> process;
};

}  // namespace vivace
