#pragma once

#include "vivace/comm/halo_transport.hpp"

namespace vivace {

/// Keeps a rank's copies of other ranks' elements (its ghosts) current. An exchange has a beginning and an end, so
/// that work which needs no ghost can go between them. Defined for float and double.
template <class T> class Halo {
public:
    /// What this rank shares with another, as positions in its own array. Its `receive` pairs up with the other's
    /// `send`, in order.
    struct Link {
        int rank = 0;
        std::vector<std::int32_t> send, receive;
    };

    Halo(Device device, const Communicator& ranks, const std::vector<Link>& links);

    void begin(View<const T> values);
    void end(View<T> values);

private:
    Device device_;
    Buffer<std::int32_t> sent_from_, received_into_;
    HaloTransport transport_;
};

template <class T> struct PackHalo {
    View<const std::int32_t> position;
    View<const T> values;
    View<T> box;
    VIVACE_INLINE void operator()(std::size_t i) const { box[i] = values[position[i]]; }
};

template <class T> struct UnpackHalo {
    View<const std::int32_t> position;
    View<const T> box;
    View<T> values;
    VIVACE_INLINE void operator()(std::size_t i) const { values[position[i]] = box[i]; }
};

}  // namespace vivace
