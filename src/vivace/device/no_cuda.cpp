#include "vivace/core/error.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/device/peers.hpp"
#include "vivace/device/stream.hpp"

namespace vivace::cuda {
namespace {

[[noreturn]] void absent() { throw SystemError("{}.", why_absent()); }

}  // namespace

int count() { return 0; }
std::string why_absent() { return "this program was built without CUDA"; }
std::string why_unusable(int /*gpu*/) { absent(); }
std::string model(int /*gpu*/) { absent(); }
void select(int /*gpu*/) { absent(); }
std::size_t free_bytes() { absent(); }
void* allocate(std::size_t /*bytes*/, bool /*pinned*/) { absent(); }
void release(void* /*memory*/, bool /*pinned*/) { absent(); }
void zero(void* /*memory*/, std::size_t /*bytes*/) { absent(); }
void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { absent(); }
void start_copy(std::byte* /*to*/, std::span<const std::byte> /*from*/) { absent(); }
std::shared_ptr<std::byte> allocate_for_peers(std::size_t /*bytes*/) { absent(); }
Handle handle_of(std::byte* /*memory*/) { absent(); }
std::byte* open(const Handle& /*handle*/) { absent(); }
void synchronize() { absent(); }
void check_launch() { absent(); }

OwnStream::OwnStream(Device /*device*/) {}
OwnStream::~OwnStream() {}  // NOLINT(modernize-use-equals-default): with CUDA it is not trivial

}  // namespace vivace::cuda
