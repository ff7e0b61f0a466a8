#include "vivace/device/arithmetic.hpp"

#include "vivace/core/log.hpp"
#include "vivace/device/buffer.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace {

double measure_arithmetic(Device device) {
    Buffer<float> values(device, std::vector<float>(device.is_gpu() ? 1 << 22 : 16384 * device.threads(), 0.7F));
    double best = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < 5; ++trial) {
        device.synchronize();
        const Stopwatch watch;
        for_each(device, values.size(), MultiplyAdds{values.view()});
        device.synchronize();
        best = std::min(best, watch.seconds());
    }
    return static_cast<double>(values.size()) * MultiplyAdds::chains * MultiplyAdds::length / best;
}

}  // namespace vivace
