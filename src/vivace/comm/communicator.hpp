#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace vivace {

/// The processes of a run, and the few ways in which they talk; collectives.hpp builds the rest on these.
/// Every rank must make the same calls in the same order.
class Communicator {
public:
    struct Send {
        int to;
        std::span<const std::byte> bytes;
    };
    struct Receive {
        int from;
        std::span<std::byte> bytes;
    };

    /// Messages in flight. Their memory must be left alone until wait() returns.
    class Transfer {
    public:
        virtual ~Transfer() = default;
        virtual void wait() = 0;
    };

    virtual ~Communicator() = default;
    virtual int rank() const = 0;
    virtual int size() const = 0;
    bool is_root() const { return rank() == 0; }

    /// Starts messages of known sizes. Those between one pair of ranks, or from a rank to itself, match in order.
    /// All that one call has for a rank travels together, and that rank must take it in one call.
    virtual std::unique_ptr<Transfer> post(std::span<const Send> sends, std::span<const Receive> receives) const = 0;

    /// Fills `all` with every rank's `own`, in rank order.
    virtual void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const = 0;

    /// post() and all_gather() at once, for a transport that can put both into the same messages.
    virtual std::unique_ptr<Transfer> post_and_gather(std::span<const Send> sends, std::span<const Receive> receives,
                                                      std::span<const std::byte> own, std::span<std::byte> all) const {
        std::unique_ptr<Transfer> transfer = post(sends, receives);
        all_gather(own, all);
        return transfer;
    }

    /// A number that the ranks on one machine share.
    virtual int host() const { return 0; }

    /// What this rank has sent to others so far, where that is counted.
    struct Traffic {
        std::int64_t messages = 0, bytes = 0, gathers = 0;
    };
    virtual Traffic traffic() const { return {}; }
};

/// One process on its own.
const Communicator& serial();

}  // namespace vivace
