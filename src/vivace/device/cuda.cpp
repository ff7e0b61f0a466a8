#include "vivace/device/cuda.hpp"

#include <cuda_runtime_api.h>

#include <bit>
#include <map>
#include <mutex>
#include <utility>

#include "vivace/core/memory_error.hpp"
#include "vivace/device/architectures.hpp"
#include "vivace/device/peers.hpp"
#include "vivace/device/stream.hpp"

namespace vivace::cuda {
namespace {

thread_local cudaStream_t own_stream = nullptr;

void check(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or a later run in this process would take it for the failure of its first launch
    if (status == cudaErrorNoKernelImageForDevice)
        throw SystemError("this build has no code for this GPU. Build it on this machine, or use --device cpu.");
    if (status == cudaErrorUnsupportedPtxVersion)
        throw SystemError("the GPU's driver is older than this build's CUDA. Update it, or use --device cpu.");
    throw SystemError("the GPU failed to {}: {}.", action, cudaGetErrorString(status));
}

}  // namespace

int count() {
    int gpus = 0;
    return cudaGetDeviceCount(&gpus) == cudaSuccess ? gpus : 0;
}

std::string why_unusable(int gpu) {
    int major = 0;
    int minor = 0;
    int driver = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu), "describe itself");
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu), "describe itself");
    check(cudaDriverGetVersion(&driver), "describe its driver");
    return why_incompatible(built_architectures(),
                            {.capability = 10 * major + minor, .driver = driver, .toolkit = CUDART_VERSION});
}

std::string why_absent() {
    if (int driver = 0;
        cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0 && driver / 1000 < CUDART_VERSION / 1000) {
        return fmt::format("the GPU's driver knows CUDA {}, and this build needs {}; update it, or build with CUDA {}",
                           driver / 1000, CUDART_VERSION / 1000, driver / 1000);
    }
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

void zero(void* memory, std::size_t bytes) { check(cudaMemsetAsync(memory, 0, bytes, own_stream), "clear memory"); }

void copy(void* to, const void* from, std::size_t bytes) {
    if (own_stream == nullptr) return check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy");
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, own_stream), "copy");
    synchronize();
}

void start_copy(std::byte* to, std::span<const std::byte> from) {
    check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyDefault, own_stream), "copy");
}

std::shared_ptr<std::byte> allocate_for_peers(std::size_t bytes) {
    static std::mutex guard;
    static std::multimap<std::pair<int, std::size_t>, std::byte*> unused;         // by GPU and size
    std::pair<int, std::size_t> kind{0, std::max<std::size_t>(bytes, 2U << 20)};  // a handle opens a whole page
    check(cudaGetDevice(&kind.first), "name itself");
    const std::lock_guard lock(guard);
    const auto kept = unused.extract(kind);
    auto* memory = kept ? kept.mapped() : static_cast<std::byte*>(allocate(kind.second, false));
    if (memory == nullptr) throw MemoryError("the GPU has no room for the halos.");
    return {memory, [kind](std::byte* done) {
                const std::lock_guard again(guard);
                unused.emplace(kind, done);
            }};
}

Handle handle_of(std::byte* memory) {
    cudaIpcMemHandle_t handle{};
    if (cudaIpcGetMemHandle(&handle, memory) == cudaSuccess) return std::bit_cast<Handle>(handle);
    cudaGetLastError();
    return {};
}

std::byte* open(const Handle& handle) {
    thread_local std::map<Handle, void*> opened{{Handle{}, nullptr}};
    const auto [entry, is_new] = opened.emplace(handle, nullptr);
    if (is_new && cudaIpcOpenMemHandle(&entry->second, std::bit_cast<cudaIpcMemHandle_t>(handle),
                                       cudaIpcMemLazyEnablePeerAccess) != cudaSuccess) {
        cudaGetLastError();
        entry->second = nullptr;
    }
    return static_cast<std::byte*>(entry->second);
}

cudaStream_t stream() { return own_stream; }

OwnStream::OwnStream(Device device) {
    if (!device.is_gpu()) return;
    select(std::stoi(device.name().substr(std::size("cuda"))));
    own_stream = cudaStreamPerThread;
}

OwnStream::~OwnStream() {
    if (own_stream != nullptr)
        cudaStreamSynchronize(std::exchange(own_stream, nullptr));  // an error stays, for the next call
}

void synchronize() {
    check(own_stream != nullptr ? cudaStreamSynchronize(own_stream) : cudaDeviceSynchronize(), "finish its work");
}

void check_launch() { check(cudaGetLastError(), "start a kernel"); }

}  // namespace vivace::cuda
