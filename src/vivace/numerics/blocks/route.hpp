#pragma once

// All that passes between blocks: ghosts, means, corrections, fluxes, pictures. A rule finds a voxel's value from one
// source block, on that block's rank, and a route takes it to its place on any rank. So no rule knows of ranks.
// For CUDA, some .cu file includes launch.cuh and says VIVACE_ROUTE(Rule).

#include "vivace/comm/communicator.hpp"
#include "vivace/device/buffer.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/device/voxels.hpp"

namespace vivace {

/// Some voxels of a target, and the block that their values come from.
struct Patch {
    Layout from, to;
    Box box;        ///< on the target's level
    int finer = 0;  ///< by how many levels the target is finer than the source
    int face = 0;   ///< on a seam: the target's low (0) or high (1) one
};

/// The layout of a box on its own, without margins.
Layout packed(const Box& box, int origin = 0);

/// A few fields that travel together.
template <class Real> struct Bundle {
    static constexpr int most = 8;
    std::array<View<Real>, most> fields{};
    int count = 0;

    /// Null views are left out.
    template <class Views> static Bundle of(const Views& views) {
        Bundle bundle;
        for (const View<Real> view : views) {
            if (view.data() != nullptr) bundle.fields.at(bundle.count++) = view;
        }
        return bundle;
    }
    static Bundle only(View<Real> view) { return of(std::array{view}); }
    template <std::same_as<const Real> Constant> operator Bundle<Constant>() const {
        return Bundle<Constant>::of(fields);
    }
    VIVACE_INLINE View<Real> operator[](int k) const { return fields[k]; }
};

/// The value of the source voxel that holds the target voxel. Like every rule it gives `width` fields from the k-th on.
template <class Real> struct CopyRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> from;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        return {from[k][patch.from.index({p[0] >> patch.finer, p[1] >> patch.finer, p[2] >> patch.finer})]};
    }
};

enum class Arrival { replace, add };

template <class Rule> struct Delivery {
    Rule rule;
    Bundle<typename Rule::Lane> to;
    Arrival arrival;

    VIVACE_INLINE void operator()(const Patch& patch, const Int3& p, int k) const {
        const auto values = rule(patch, p, k);
        VIVACE_UNROLL
        for (int i = 0; i < Rule::width; ++i) {
            auto& target = to[k + i][patch.to.index(p)];
            target = arrival == Arrival::add ? target + values[i] : values[i];
        }
    }
};

namespace cuda {
template <class Rule> void for_each_patch(View<const Patch> patches, std::size_t count, const Delivery<Rule>& delivery);
}  // namespace cuda

class Route {
public:
    struct Leg {
        int from_rank, to_rank;
        Patch patch;
    };

    Route() = default;
    /// Every rank lists all legs, in one order. No two may end in the same voxel.
    Route(Device device, const Communicator& ranks, const std::vector<Leg>& legs);

    /// Collective.
    template <class Rule>
    void run(const Rule& rule, const Bundle<typename Rule::Lane>& to, Arrival arrival = {}) const {
        using Real = typename Rule::Lane;
        if (to.count == 0) return;
        if (peers_.empty()) return deliver<Rule>(local_, {rule, to, arrival});
        const Bundle<Real> outbox = mailbox<Real>(sent_, to.count);
        const Bundle<Real> inbox = mailbox<Real>(received_, to.count);
        deliver<Rule>(sent_, {rule, outbox, Arrival::replace});
        const auto transfer = post(to.count, sizeof(Real));
        deliver<Rule>(local_, {rule, to, arrival});
        transfer->wait();
        deliver<CopyRule<Real>>(received_, {{inbox}, to, arrival});
    }

private:
    struct Patches {
        std::vector<Patch> host;
        Buffer<Patch> device;
        int voxels = 0;  ///< in the mailbox, for each field
        mutable Buffer<std::byte> mailbox;
    };
    /// Where another rank's messages start and end in the mailboxes.
    struct Peer {
        int rank;
        std::array<int, 2> sent, received;
    };

    template <class Real> Bundle<Real> mailbox(const Patches& patches, int fields) const {
        auto* first = reinterpret_cast<Real*>(reserve(patches, sizeof(Real) * fields));
        Bundle<Real> bundle{{}, fields};
        for (int k = 0; k < fields; ++k) bundle.fields[k] = View<Real>(first) + std::size_t{1} * k * patches.voxels;
        return bundle;
    }
    std::byte* reserve(const Patches& patches, std::size_t bytes_per_voxel) const;
    std::unique_ptr<Communicator::Transfer> post(int fields, std::size_t bytes) const;

    template <class Rule> void deliver(const Patches& patches, const Delivery<Rule>& delivery) const {
        if (patches.host.empty()) return;
        if constexpr (cuda::built) {
            if (device_.is_gpu()) return cuda::for_each_patch(patches.device.view(), patches.host.size(), delivery);
        }
        const auto one = [ list = patches.host.data(), delivery ](std::size_t i) __attribute__((flatten)) {
            const Patch patch = list[i];
            for (int k = 0; k < delivery.to.count; k += Rule::width) {
                patch.box.each([&](const Int3& p) { delivery(patch, p, k); });
            }
        };
        parallel_for(device_, patches.host.size(), one, 8);
    }

    Device device_ = Device::cpu();
    const Communicator* ranks_ = nullptr;
    Patches local_, sent_, received_;
    std::vector<Peer> peers_;
};

}  // namespace vivace
