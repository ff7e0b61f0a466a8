#pragma once

#include <functional>
#include <string_view>

#include "vivace/comm/communicator.hpp"
#include "vivace/core/log.hpp"
#include "vivace/device/device.hpp"
#include "vivace/engine/context/stop_token.hpp"

namespace vivace {

class InputCache;

/// Where a run happens, and all that is its own. It is passed in, never global.
struct Context {
    Device device;
    const Communicator& ranks;
    Log& log;
    int ranks_on_host = 1;  ///< that share this machine's memory
    int planned_ranks = 0;  ///< where a case is only checked, for a run on that many
    StopToken stop = {};
    std::shared_ptr<InputCache> inputs = nullptr;  ///< where it shares them with other runs
    /// Where runs share a machine: tells their pool of the host's bytes that this one is about to take, and waits
    /// until there is room.
    std::function<void(double bytes)> reserve = nullptr;

    /// The same run, for work that this rank does by itself.
    Context alone() const { return alone_on(device); }
    Context alone_on(Device other) const { return {other, serial(), log, ranks_on_host, 0, stop, inputs, reserve}; }

    /// How many ranks a case's memory is shared out over.
    int sharers() const { return planned_ranks > 0 ? planned_ranks : ranks.size(); }
};

/// The bytes that one rank needs.
struct MemoryNeed {
    double host = 0;    ///< on any device
    double device = 0;  ///< on the GPU, or else on the host too
    double root = 0;    ///< that the root needs on its host, beside those
};

/// Throws InputError unless there is room for `what`. Call it before allocating.
void require_memory(const Context& context, MemoryNeed need, std::string_view what);

}  // namespace vivace
