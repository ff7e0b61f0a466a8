#include "vivace/numerics/blocks/route.hpp"

#include <map>

namespace vivace {

Layout packed(const Box& box, int origin) {
    return {{}, box.first, {1, box.length(0), box.length(0) * box.length(1)}, origin};
}

Route::Route(Device device, const Communicator& ranks, const std::vector<Leg>& legs) : device_(device), ranks_(&ranks) {
    std::map<int, std::vector<const Leg*>> shared;
    for (const Leg& leg : legs) {
        const bool from_here = leg.from_rank == ranks.rank();
        const bool to_here = leg.to_rank == ranks.rank();
        if (from_here && to_here) local_.host.push_back(leg.patch);
        if (from_here != to_here) shared[from_here ? leg.to_rank : leg.from_rank].push_back(&leg);
    }
    for (const auto& [rank, its_legs] : shared) {
        Peer peer{rank, {sent_.voxels}, {received_.voxels}};
        for (const Leg* leg : its_legs) {
            const bool sent = leg->to_rank == rank;
            Patches& patches = sent ? sent_ : received_;
            Patch& patch = patches.host.emplace_back(leg->patch);
            (sent ? patch.to : patch.from) = packed(patch.box, patches.voxels);
            if (!sent) patch.finer = 0;
            patches.voxels += static_cast<int>(patch.box.size());
        }
        peer.sent[1] = sent_.voxels;
        peer.received[1] = received_.voxels;
        peers_.push_back(peer);
    }
    for (Patches* patches : {&local_, &sent_, &received_}) {
        if (device.is_gpu() && !patches->host.empty()) patches->device = {device, patches->host};
    }
}

std::byte* Route::reserve(const Patches& patches, std::size_t bytes_per_voxel) const {
    const std::size_t bytes = patches.voxels * bytes_per_voxel;
    if (patches.mailbox.size() < bytes) patches.mailbox = {device_, bytes, Memory::Place::shared};
    return patches.mailbox.view().data();
}

std::unique_ptr<Communicator::Transfer> Route::post(int fields, std::size_t bytes) const {
    std::vector<Communicator::Send> sends;
    std::vector<Communicator::Receive> receives;
    for (const Peer& peer : peers_) {
        for (std::size_t k = 0; k < static_cast<std::size_t>(fields); ++k) {
            const auto part = [&](const Patches& patches, const std::array<int, 2>& range) {
                return std::span(patches.mailbox.view().data() + (k * patches.voxels + range[0]) * bytes,
                                 (range[1] - range[0]) * bytes);
            };
            if (peer.sent[1] > peer.sent[0]) sends.push_back({peer.rank, part(sent_, peer.sent)});
            if (peer.received[1] > peer.received[0]) receives.push_back({peer.rank, part(received_, peer.received)});
        }
    }
    device_.synchronize();  // the outbox is full, and the last run has left the inbox
    return ranks_->post(sends, receives);
}

}  // namespace vivace
