#pragma once

#include <string_view>

#include "vivace/comm/communicator.hpp"
#include "vivace/core/log.hpp"
#include "vivace/device/device.hpp"

namespace vivace {

/// Where a run happens. It is passed in, never global.
struct Context {
    Device device;
    const Communicator& ranks;
    Log& log;
    int ranks_on_host = 1;  ///< that share this machine's memory
    int planned_ranks = 0;  ///< where a case is only checked, for a run on that many

    /// How many ranks a case's memory is shared out over.
    int sharers() const { return planned_ranks > 0 ? planned_ranks : ranks.size(); }
};

/// The bytes that one rank needs.
struct MemoryNeed {
    double host = 0;    ///< on any device
    double device = 0;  ///< on the GPU, or else on the host too
};

/// Throws InputError unless there is room for `what`. Call it before allocating.
void require_memory(const Context& context, MemoryNeed need, std::string_view what);

}  // namespace vivace
