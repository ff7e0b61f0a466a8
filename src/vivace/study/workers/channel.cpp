#include "vivace/study/workers/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "vivace/core/error.hpp"

namespace vivace {
namespace {

struct PacketHeader {
    Packet::Kind kind;
    std::int32_t seat;
    std::uint32_t length;
};

bool read_whole(int socket, void* data, std::size_t count) {
    for (std::size_t done = 0; done < count;) {
        const ssize_t more = recv(socket, static_cast<char*>(data) + done, count - done, MSG_WAITALL);
        if (more == 0 || (more < 0 && errno != EINTR)) return false;
        if (more > 0) done += more;
    }
    return true;
}

}  // namespace

std::string to_bytes(std::span<const Packet> packets) {
    std::string bytes;
    for (const Packet& packet : packets) {
        const PacketHeader header{packet.kind, packet.seat, static_cast<std::uint32_t>(packet.bytes.size())};
        bytes.append(reinterpret_cast<const char*>(&header), sizeof header).append(packet.bytes);
    }
    return bytes;
}

Packets packets_in(std::string_view bytes) {
    Packets packets;
    for (PacketHeader header{}; !bytes.empty(); bytes.remove_prefix(sizeof header + header.length)) {
        std::memcpy(&header, bytes.data(), sizeof header);
        packets.push_back({header.kind, header.seat, std::string(bytes.substr(sizeof header, header.length))});
    }
    return packets;
}

Channel::~Channel() { close(socket_); }

void Channel::send(const Packet& packet) const {
    const std::string bytes = to_bytes({&packet, 1});
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t more = ::send(socket_, &bytes[done], bytes.size() - done, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR) return;
        if (more > 0) done += more;
    }
}

std::optional<Packet> Channel::receive() const {
    PacketHeader header{};
    if (!read_whole(socket_, &header, sizeof header)) return {};
    Packet packet{header.kind, header.seat, std::string(header.length, '\0')};
    if (!read_whole(socket_, packet.bytes.data(), header.length)) return {};
    return packet;
}

void Channel::finish() const { shutdown(socket_, SHUT_WR); }

std::vector<std::size_t> Channel::ready(std::span<const Channel* const> channels, double seconds) {
    std::vector<pollfd> watched;
    for (const Channel* channel : channels) watched.push_back({.fd = channel->socket_, .events = POLLIN, .revents = 0});
    poll(watched.data(), watched.size(), static_cast<int>(1000 * seconds));
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < watched.size(); ++i) {
        if (watched[i].revents != 0) places.push_back(i);
    }
    return places;
}

Peer::Peer(std::vector<std::string> words, Process::Options options) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw SystemError("cannot start {}: {}.", words[0], std::strerror(errno));
    channel = std::make_unique<Channel>(ends[0]);
    const Channel theirs(ends[1]);
    options.socket = ends[1];
    process = std::make_unique<Process>(std::move(words), options);
}

}  // namespace vivace
