#include "vivace/device/device.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <thread>

#include "vivace/core/error.hpp"
#include "vivace/core/log.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/buffer.hpp"
#include "vivace/device/cgroup.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace {
namespace {

const ControlGroups& control_groups() {
    static const ControlGroups groups;
    return groups;
}

/// The least of what the machine, the container and `ulimit -v` leave us.
std::size_t free_host_bytes() {
    constexpr double unlimited = 0x1p62;
    double bytes = system_number("/proc/meminfo", "MemAvailable:").value_or(unlimited / 1024) * 1024;
    bytes = std::min(bytes, control_groups().free_bytes());
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) -
                                    system_number("/proc/self/status", "VmSize:").value_or(0) * 1024);
    }
    return static_cast<std::size_t>(std::max(bytes, 0.0));
}

}  // namespace

Device Device::open(std::string_view name, int threads, int local_rank) {
    if (name == "cpu" || (name == "auto" && cuda::count() == 0)) return cpu(threads);
    const bool numbered = name.starts_with("cuda:");
    const std::int64_t chosen = numbered ? parse_number<std::int64_t>(name.substr(5)).value_or(-1) : 0;
    if (name != "auto" && name != "cuda" && !(numbered && chosen >= 0)) {
        throw InputError("--device {} is not known; choose from auto, cpu, cuda or cuda:N.", name);
    }
    const int count = cuda::count();
    if (count == 0) throw InputError("--device {}: {}. Use --device cpu.", name, cuda::why_absent());
    if (chosen >= count) throw InputError("--device {}: this machine has {} GPU(s), numbered from 0.", name, count);
    const int gpu = numbered ? static_cast<int>(chosen) : local_rank % count;
    if (const std::string obstacle = cuda::why_unusable(gpu); !obstacle.empty()) {
        if (name != "auto") throw InputError("--device {}: {} Or use --device cpu.", name, obstacle);
        if (local_rank == 0) fmt::print(stderr, "warning: the CPU is used, since {}\n", obstacle);
        return cpu(threads);
    }
    cuda::select(gpu);
    return {gpu, threads};
}

std::string Device::name() const { return is_gpu() ? fmt::format("cuda:{}", gpu_) : "cpu"; }

std::string Device::model() const {
    if (is_gpu()) return cuda::model(gpu_);
    static const std::string entry = system_entry("/proc/cpuinfo", "model name");
    return entry.empty() ? "CPU" : std::string(trimmed(entry.substr(1)));
}

std::size_t Device::free_bytes() const { return is_gpu() ? cuda::free_bytes() : free_host_bytes(); }

std::size_t Device::peak_bytes() const {
    if (is_gpu()) return Memory::peak_gpu_bytes();
    // getrusage() would count what the program that started this one had.
    return static_cast<std::size_t>(system_number("/proc/self/status", "VmHWM:").value_or(0) * 1024);
}

std::size_t Device::resident_bytes() {
    return static_cast<std::size_t>(system_number("/proc/self/status", "VmRSS:").value_or(0) * 1024);
}

void Device::restart_peaks() {
    std::ofstream("/proc/self/clear_refs") << 5;  // see proc(5)
    Memory::restart_gpu_peak();
}

void Device::synchronize() const {
    if (is_gpu()) cuda::synchronize();
}

double Device::measure_bandwidth() const {
    const std::size_t bytes = is_gpu() ? 1U << 30 : 1U << 28;
    const Buffer<std::byte> from(*this, bytes);
    Buffer<std::byte> to(*this, bytes);
    double best = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < 5; ++trial) {
        synchronize();
        const Stopwatch watch;
        to.copy_from(from);
        synchronize();
        best = std::min(best, watch.seconds());
    }
    return 2 * static_cast<double>(bytes) / best;
}

int default_threads(int ranks_on_host) {
    if (const char* asked = std::getenv("OMP_NUM_THREADS"); asked != nullptr && std::atoi(asked) > 0)
        return std::atoi(asked);
    cpu_set_t bound;  // by a launcher, say
    const int allowed = sched_getaffinity(0, sizeof bound, &bound) == 0
                            ? CPU_COUNT(&bound)
                            : static_cast<int>(std::thread::hardware_concurrency());
    // Threads beyond a quota are throttled in turn, and each barrier then waits for one.
    const double cores = ranks_on_host == 1 ? allowed : static_cast<int>(std::thread::hardware_concurrency());
    return std::clamp(static_cast<int>(std::min(cores, control_groups().processors())) / ranks_on_host, 1, allowed);
}

}  // namespace vivace
