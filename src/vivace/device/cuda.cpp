#include "vivace/device/cuda.hpp"

#include <cuda_runtime_api.h>

#include "vivace/core/error.hpp"

namespace vivace::cuda {
namespace {

void check(cudaError_t status, const char* action) {
    if (status == cudaErrorNoKernelImageForDevice) {
        throw SystemError("this build has no code for this GPU. Build it on this machine, or use --device cpu.");
    }
    if (status != cudaSuccess) throw SystemError("the GPU failed to {}: {}.", action, cudaGetErrorString(status));
}

}  // namespace

int count() {
    int gpus = 0;
    return cudaGetDeviceCount(&gpus) == cudaSuccess ? gpus : 0;
}

std::string why_absent() {
    int gpus = 0;
    return fmt::format("no usable GPU was found ({})", cudaGetErrorString(cudaGetDeviceCount(&gpus)));
}

std::string model(int gpu) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu), "describe itself");
    return properties.name;
}

void select(int gpu) { check(cudaSetDevice(gpu), "start"); }

std::size_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "report its memory");
    return free;
}

void* allocate(std::size_t bytes, bool pinned) {
    void* memory = nullptr;
    const cudaError_t status = pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();  // or the next launch would report it again
        return nullptr;
    }
    check(status, "allocate memory");
    return memory;
}

void release(void* memory, bool pinned) { pinned ? cudaFreeHost(memory) : cudaFree(memory); }

void zero(void* memory, std::size_t bytes) { check(cudaMemset(memory, 0, bytes), "clear memory"); }

void copy(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy");
}

void synchronize() { check(cudaDeviceSynchronize(), "finish its work"); }

void check_launch() { check(cudaGetLastError(), "start a kernel"); }

}  // namespace vivace::cuda
