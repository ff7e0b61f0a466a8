#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace vivace {

/// Where kernels run and buffers live: some threads of the CPU, or one GPU. A small value, passed by copy.
/// Work on a GPU is queued and runs in order; copies to the host wait for it.
class Device {
public:
    static Device cpu(int threads = 1) { return {-1, threads}; }

    /// Opens "auto", "cpu", "cuda" or "cuda:N". Ranks on one host take its GPUs in turn, by `local_rank`.
    /// `threads` also serves the set-up of a GPU run. Throws InputError where the device is not there.
    static Device open(std::string_view name, int threads, int local_rank = 0);

    bool is_gpu() const { return gpu_ >= 0; }
    int threads() const { return threads_; }
    Device host() const { return cpu(threads_); }

    std::string name() const;   ///< "cpu" or "cuda:0"
    std::string model() const;  ///< the maker's name for it
    std::size_t free_bytes() const;
    std::size_t peak_bytes() const;  ///< the most that this process has held on it
    /// What this process holds in the host's memory now.
    static std::size_t resident_bytes();
    /// Has peak_bytes() count from now on, on every device.
    static void restart_peaks();
    void synchronize() const;

    /// Bytes read plus bytes written per second in a large copy: the ceiling for a memory-bound kernel.
    double measure_bandwidth() const;

private:
    Device(int gpu, int threads) : gpu_(gpu), threads_(threads) {}
    int gpu_;
    int threads_;
};

/// The threads that this process should use when `ranks_on_host` share the machine.
int default_threads(int ranks_on_host = 1);

}  // namespace vivace
