#pragma once

#include "vivace/comm/halo.hpp"
#include "vivace/device/voxels.hpp"

namespace vivace {

/// Trades boxes of voxels with other ranks. On a CPU all the fields for one rank go in one message; on a GPU each
/// field has a Halo, which knows the way between devices. Defined for float and double.
template <class Real> class BoxExchange {
public:
    struct Link {
        int rank = 0;
        Box send, receive;
    };

    BoxExchange(Device device, const Communicator& ranks, const Layout& layout, std::vector<Link> links)
        : device_(device), ranks_(&ranks), layout_(layout), links_(std::move(links)) {}

    /// Null views are skipped. Collective. The boxes must be left alone until the end.
    void begin(std::vector<View<Real>> fields);
    void end();

private:
    Halo<Real> make_halo() const;
    /// Calls `visit(run, length)` in the order of a message.
    template <class Visit> void each_run(const Box& box, const Visit& visit) const;

    Device device_;
    const Communicator* ranks_;
    Layout layout_;
    std::vector<Link> links_;
    std::vector<View<Real>> fields_;  // in flight
    std::vector<Halo<Real>> halos_;
    std::vector<Real> outbox_, inbox_;
    std::unique_ptr<Communicator::Transfer> transfer_;
};

}  // namespace vivace
