#pragma once

#include "vivace/comm/collectives.hpp"
#include "vivace/device/buffer.hpp"
#include "vivace/models/agents/substances/diffusion.hpp"

namespace vivace::agents {

/// Which voxels of an array each rank holds, and where this rank's lie. The boxes may overlap.
struct Patches {
    std::vector<Box> boxes;
    Layout layout;
};

inline Layout packed_layout(const Box& box, const Int3& voxels) {
    return {voxels, box.first, {1, box.length(0), box.length(0) * box.length(1)}, 0};
}

/// Gives every rank's patch of `to` what the ranks hold of it in `from`. Reals are copied, and integers added.
template <class T>
void transfer(Device device, const Communicator& ranks, const Patches& from, View<const T> source, const Patches& to,
              View<T> target) {
    const int own = ranks.rank();
    const Box kept = from.boxes[own].intersection(to.boxes[own]);
    for_each(
        device, kept.size(),
        CopyVoxels<T>{.box = kept, .from_layout = from.layout, .to_layout = to.layout, .from = source, .to = target});
    if (ranks.size() == 1) return;
    std::vector<std::vector<T>> messages(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
        const Box box = from.boxes[own].intersection(to.boxes[rank]);
        if (rank == own || box.size() == 0) continue;
        Buffer<T> message(device, box.size());
        for_each(device, box.size(),
                 CopyVoxels<T>{.box = box,
                               .from_layout = from.layout,
                               .to_layout = packed_layout(box, {}),
                               .from = source,
                               .to = message.view()});
        messages[rank] = message.download();
    }
    messages = all_to_all(ranks, std::vector<std::span<const T>>(messages.begin(), messages.end()));
    for (int rank = 0; rank < ranks.size(); ++rank) {
        if (messages[rank].empty()) continue;
        const Box box = from.boxes[rank].intersection(to.boxes[own]);
        const Buffer<T> message(device, messages[rank]);
        for_each(device, box.size(),
                 CopyVoxels<T>{.box = box,
                               .from_layout = packed_layout(box, {}),
                               .to_layout = to.layout,
                               .from = message.view(),
                               .to = target});
    }
}

}  // namespace vivace::agents
