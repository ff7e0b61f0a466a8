#include "vivace/engine/context/context.hpp"

#include "vivace/core/memory_error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"

namespace vivace {

void require_memory(const Context& context, MemoryNeed need, std::string_view what) {
    const auto require = [&](Device device, double bytes) {
        if (context.inputs && bytes > static_cast<double>(device.free_bytes())) context.inputs->clear();
        const auto free = static_cast<double>(device.free_bytes());
        if (bytes <= free) return;
        throw MemoryError(
            "{} needs about {} of {}memory, and {} is free. Make it smaller or coarser, or use a larger machine.", what,
            format_bytes(bytes), device.is_gpu() ? "GPU " : "", format_bytes(free));
    };
    if (context.planned_ranks > 0)
        return require(context.device.host(), need.host + need.root);  // the rest is another machine's
    if (context.device.is_gpu()) require(context.device, need.device);
    const double on_host = need.host + (context.device.is_gpu() ? 0 : need.device);
    if (context.reserve) context.reserve(on_host + need.root);
    require(context.device.host(), context.ranks_on_host * on_host + (context.ranks.is_root() ? need.root : 0));
}

}  // namespace vivace
