#pragma once

// The CUDA side of team.hpp, whose HostTeam says what each member does. Only .cu files include this.

#include <cooperative_groups.h>

#include "vivace/device/team.hpp"

namespace vivace::cuda {

inline constexpr int warp_size = 32;

/// A block's shared memory, in proportion to its threads, so that it never limits how many are resident.
constexpr unsigned quick_bytes(unsigned threads) { return std::min(160 * threads, 48U << 10); }

class DeviceTeam {
public:
    enum class Scope { warp, block, grid };
    template <class T> static constexpr int width = 1;

    __device__ explicit DeviceTeam(Scope scope) : scope_(scope) {}

    __device__ int number() const { return scope_ == Scope::grid ? 0 : blockIdx.x; }
    __device__ bool leads() const { return rank() == 0; }
    __device__ static constexpr bool is_alone() { return false; }

    template <class Body> __device__ __forceinline__ void each(int count, const Body& body) const {
        if (rank() < busy_) return;
        _Pragma("unroll 1") for (int i = size() - 1 - rank(); i < count; i += size() - busy_) body(i);
    }

    __device__ void sync() const {
        if (scope_ == Scope::warp) {
            __syncwarp();
        } else if (scope_ == Scope::block) {
            __syncthreads();
        } else {
            cooperative_groups::this_grid().sync();
        }
    }

    template <class Body> __device__ __forceinline__ DeviceTeam delegate(int count, const Body& body) const {
        const DeviceTeam crew(count <= 2 * warp_size ? Scope::warp : count <= blockDim.x ? Scope::block : scope_);
        const bool in_crew = crew.scope_ == Scope::grid || (blockIdx.x == number() && threadIdx.x < crew.size());
        if (count > 0 && in_crew) body(crew);
        DeviceTeam others = *this;
        others.busy_ = count > 0 && crew.scope_ == Scope::warp ? warp_size : 0;
        return others;
    }

    __device__ std::byte* quick_memory(std::size_t bytes, std::byte* otherwise) const {
        extern __shared__ __align__(16) std::byte shared[];
        return scope_ != Scope::grid && bytes <= quick_bytes(blockDim.x) ? shared : otherwise;
    }

    template <class T> __device__ T add(T& target, std::type_identity_t<T> value) const {
        return atomic_add(target, value);
    }
    __device__ std::int32_t exchange(std::int32_t& target, std::int32_t value) const {
        return atomicExch(&target, value);
    }
    __device__ std::int32_t lower(std::int32_t& target, std::int32_t value) const { return atomicMin(&target, value); }
    __device__ std::int32_t peek(std::int32_t& target) const { return static_cast<volatile std::int32_t&>(target); }

private:
    /// A grid's warps are numbered across the blocks, so that a short loop is spread over all multiprocessors.
    __device__ int rank() const {
        if (scope_ != Scope::grid) return threadIdx.x;
        return (threadIdx.x / warp_size * gridDim.x + blockIdx.x) * warp_size + threadIdx.x % warp_size;
    }
    __device__ int size() const {
        return scope_ == Scope::warp ? warp_size : blockDim.x * (scope_ == Scope::grid ? gridDim.x : 1);
    }

    Scope scope_;
    int busy_ = 0;
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::most_threads, 1)
    run_team(DeviceTeam::Scope scope, const __grid_constant__ Kernel kernel) {
    kernel(DeviceTeam(scope));
}

template <class Kernel> void run_teams(Formation formation, const Kernel& kernel) {
    const bool whole_grid = formation.threads > Kernel::most_threads;
    const int threads = std::min(formation.threads, Kernel::most_threads);
    cudaLaunchAttribute all_resident{cudaLaunchAttributeCooperative};
    all_resident.val.cooperative = whole_grid ? 1 : 0;
    const cudaLaunchConfig_t launch{dim3(whole_grid ? formation.threads / threads : formation.teams),
                                    dim3(threads),
                                    quick_bytes(threads),
                                    nullptr,
                                    &all_resident,
                                    1};
    cudaLaunchKernelEx(&launch, run_team<Kernel>, whole_grid ? DeviceTeam::Scope::grid : DeviceTeam::Scope::block,
                       kernel);
    check_launch();
}

template <class Kernel> int resident_threads() {
    int gpu = 0;
    int multiprocessors = 0;
    cudaGetDevice(&gpu);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu);
    check_launch();
    return multiprocessors * Kernel::most_threads;
}

}  // namespace vivace::cuda

#define VIVACE_TEAMS(...)                                                             \
    template void ::vivace::cuda::run_teams(::vivace::Formation, const __VA_ARGS__&); \
    template int ::vivace::cuda::resident_threads<__VA_ARGS__>()
