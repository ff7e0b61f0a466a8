#include "vivace/comm/halo_transport.hpp"

#include <unistd.h>

#include <bit>
#include <cstdlib>

#include "vivace/comm/launch.hpp"
#include "vivace/device/peers.hpp"

namespace vivace {
namespace {

/// Where a neighbor can put its message.
struct Address {
    std::array<char, 256> host_name{};
    int host = 0;
    cuda::Handle inbox{};
    std::size_t first = 0, half = 0;
};

/// Sends `own[k]` to the k-th of some ranks, and returns what each sends back.
template <class T>
std::vector<T> swap_with(const Communicator& ranks, const std::vector<int>& others, const std::vector<T>& own) {
    std::vector<T> theirs(own.size());
    std::vector<Communicator::Send> sends(own.size());
    std::vector<Communicator::Receive> receives(own.size());
    for (std::size_t k = 0; k < own.size(); ++k) {
        sends[k] = {others[k], std::as_bytes(std::span(&own[k], 1))};
        receives[k] = {others[k], std::as_writable_bytes(std::span(&theirs[k], 1))};
    }
    ranks.post(sends, receives)->wait();
    return theirs;
}

bool allows(std::string_view route) {
    const char* chosen = std::getenv("VIVACE_HALOS");
    return chosen == nullptr || chosen == route;
}

void grow(Buffer<std::byte>& box, Device device, std::size_t bytes, Memory::Place place) {
    if (box.size() < bytes) box = {device, bytes + bytes / 4, place};
}

}  // namespace

void HaloTransport::plan(const std::vector<Message>& messages, std::size_t widest) {
    legs_.clear();
    std::size_t sent = 0;
    std::size_t received = 0;
    for (const Message& message : messages) {
        legs_.push_back({message, sent, received});
        sent += message.sent;
        received += message.received;
    }
    agreed_ = !device_.is_gpu();
    if (legs_.empty()) return;
    device_.synchronize();  // no kernel reads the inbox any more
    grow(outbox_, device_, sent * widest, Memory::Place::device);
    if (device_.is_gpu()) {
        grow(pinned_out_, device_, sent * widest, Memory::Place::shared);
        grow(pinned_in_, device_, received * widest, Memory::Place::shared);
    }
    turn_ = 0;
    if (inbox_ && half_ >= received * widest) return;
    half_ = std::bit_ceil(std::max<std::size_t>(received * widest, 256));
    if (device_.is_gpu()) {
        inbox_ = cuda::allocate_for_peers(2 * half_);
    } else {
        const auto box = std::make_shared<Buffer<std::byte>>(device_, received * widest + received * widest / 4);
        inbox_ = {box, box->view().data()};
        half_ = box->size();
    }
}

void HaloTransport::agree_on_routes() {
    Address here{.host = ranks_->host(), .inbox = cuda::handle_of(inbox_.get()), .half = half_};
    gethostname(here.host_name.data(), here.host_name.size() - 1);
    std::vector<int> others;
    std::vector<Address> own;
    for (const Leg& leg : legs_) {
        others.push_back(leg.message.rank);
        own.push_back(here);
        own.back().first = leg.first_received;
    }
    const std::vector<Address> theirs = swap_with(*ranks_, others, own);
    const Route otherwise = allows("mpi") && Launch::takes_gpu_memory() ? Route::message : Route::pinned;
    std::vector<char> reached(legs_.size());
    for (std::size_t k = 0; k < legs_.size(); ++k) {
        Leg& leg = legs_[k];
        if (leg.message.rank == ranks_->rank()) {
            leg.peer_inbox = inbox_.get();
        } else if (allows("ipc") && theirs[k].host == here.host && theirs[k].host_name == here.host_name) {
            leg.peer_inbox = cuda::open(theirs[k].inbox);
        }
        leg.peer_first = theirs[k].first;
        leg.peer_half = theirs[k].half;
        reached[k] = leg.peer_inbox != nullptr ? 1 : 0;
    }
    const std::vector<char> mutual = swap_with(*ranks_, others, reached);
    for (std::size_t k = 0; k < legs_.size(); ++k)
        legs_[k].route = reached[k] != 0 && mutual[k] != 0 ? Route::peer : otherwise;
    agreed_ = true;
}

/// A rank writes to a half of its peer's inbox two sends after the last time. By then it has had the peer's message
/// of the send between, which went out only when the peer's kernels had finished with that half.
HaloTransport::Messages HaloTransport::dispatch(std::size_t width) {
    if (legs_.empty()) return {};
    if (!agreed_) agree_on_routes();
    if (device_.is_gpu()) turn_ ^= 1;
    static constexpr std::byte signal{};
    Messages messages;
    for (Leg& leg : legs_) {
        std::span<const std::byte> out(&outbox_.view()[leg.first_sent * width], leg.message.sent * width);
        std::span<std::byte> in(inbox() + leg.first_received * width, leg.message.received * width);
        if (leg.route == Route::peer) {
            cuda::start_copy(leg.peer_inbox + turn_ * leg.peer_half + leg.peer_first * width, out);
            out = {&signal, 1};
            in = {&leg.signal, 1};
        } else if (leg.route == Route::pinned) {
            std::byte* const pinned = &pinned_out_.view()[leg.first_sent * width];
            cuda::start_copy(pinned, out);
            out = {pinned, out.size()};
            in = {&pinned_in_.view()[leg.first_received * width], in.size()};
        }
        if (!out.empty()) messages.sends.push_back({leg.message.rank, out});
        if (!in.empty()) messages.receives.push_back({leg.message.rank, in});
    }
    device_.synchronize();
    return messages;
}

void HaloTransport::send(std::size_t width) {
    if (legs_.empty()) return;
    const Messages messages = dispatch(width);
    transfer_ = ranks_->post(messages.sends, messages.receives);
}

const std::byte* HaloTransport::receive(std::size_t width) {
    if (legs_.empty()) return nullptr;
    transfer_->wait();
    for (const Leg& leg : legs_) {
        const std::size_t first = leg.first_received * width;
        if (leg.route == Route::pinned)
            cuda::start_copy(inbox() + first, {&pinned_in_.view()[first], leg.message.received * width});
    }
    return inbox();
}

}  // namespace vivace
