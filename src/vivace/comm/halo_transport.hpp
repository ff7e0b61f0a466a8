#pragma once

#include "vivace/comm/communicator.hpp"
#include "vivace/device/buffer.hpp"

namespace vivace {

/// Carries messages from a rank's device to its neighbors', time after time, each by the shortest route there is.
/// Kernels fill the outbox and read the inbox, in which the messages lie end to end.
class HaloTransport {
public:
    enum class Route {
        message,  ///< from box to box: on the CPU, or with an MPI that takes a GPU's memory
        peer,     ///< copied into the other GPU's inbox, on this host; a message of one byte says so
        pinned    ///< by way of the host's memory
    };
    /// In elements; one for each neighbor. That rank lists this one too, with the counts exchanged.
    struct Message {
        int rank = 0;
        std::size_t sent = 0, received = 0;
    };

    HaloTransport(Device device, const Communicator& ranks) : device_(device), ranks_(&ranks) {}

    /// Makes room for elements of up to `widest` bytes. The next send() agrees on the routes with the neighbors.
    void plan(const std::vector<Message>& messages, std::size_t widest);

    template <class T> View<T> outbox() { return View<T>(reinterpret_cast<T*>(outbox_.view().data())); }
    template <class T> void send() { send(sizeof(T)); }
    /// Also returns every rank's `note`, which costs less than gathering them afterwards. All ranks call it.
    template <class T, class Note> std::vector<Note> send_and_gather(const Note& note) {
        std::vector<Note> all(ranks_->size());
        const Messages messages = dispatch(sizeof(T));
        transfer_ = ranks_->post_and_gather(messages.sends, messages.receives, std::as_bytes(std::span(&note, 1)),
                                            std::as_writable_bytes(std::span(all)));
        return all;
    }
    /// Waits for what was sent to this rank, and returns the inbox.
    template <class T> View<const T> receive() { return View<const T>(reinterpret_cast<const T*>(receive(sizeof(T)))); }

    /// To and from the k-th neighbor, once something has been sent.
    Route route(std::size_t k) const { return legs_.at(k).route; }

private:
    struct Leg {
        Message message;
        std::size_t first_sent = 0, first_received = 0;
        Route route = Route::message;
        std::byte* peer_inbox = nullptr;
        std::size_t peer_first = 0, peer_half = 0;
        std::byte signal = {};
    };

    struct Messages {
        std::vector<Communicator::Send> sends;
        std::vector<Communicator::Receive> receives;
    };

    void agree_on_routes();
    /// Takes the messages as far as they go without the communicator, and returns what is left for it.
    Messages dispatch(std::size_t width);
    std::byte* inbox() const { return inbox_.get() + turn_ * half_; }
    void send(std::size_t width);
    const std::byte* receive(std::size_t width);

    Device device_;
    const Communicator* ranks_;
    std::vector<Leg> legs_;
    bool agreed_ = false;
    Buffer<std::byte> outbox_, pinned_out_, pinned_in_;
    // On a GPU the inbox has two halves, used in turns, since a peer may fill it while the last kernel still reads.
    std::shared_ptr<std::byte> inbox_;
    std::size_t half_ = 0, turn_ = 0;
    std::unique_ptr<Communicator::Transfer> transfer_;
};

}  // namespace vivace
