#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/launch.hpp"
#include "vivace/core/log.hpp"

namespace vivace {
namespace {

// MPI's default error handler ends the job, so no call here checks a return value.
class Mpi final : public Communicator {
    struct Requests final : Transfer {
        std::vector<MPI_Request> pending;
        void wait() override { MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE); }
    };

    /// MPI counts in int, so a long message goes in parts.
    template <class Byte, class Start> static void in_parts(std::span<Byte> bytes, const Start& start) {
        constexpr std::size_t longest = 1U << 30;
        for (std::size_t first = 0; first < bytes.size(); first += longest) {
            start(bytes.data() + first, static_cast<int>(std::min(longest, bytes.size() - first)));
        }
    }

public:
    Mpi(MPI_Comm owned, int host) : handle_(owned), host_(host) {
        MPI_Comm_rank(handle_, &rank_);
        MPI_Comm_size(handle_, &size_);
    }
    Mpi(const Mpi&) = delete;
    Mpi& operator=(const Mpi&) = delete;
    ~Mpi() override { MPI_Comm_free(&handle_); }

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    int host() const override { return host_; }
    Traffic traffic() const override { return traffic_; }

    std::unique_ptr<Transfer> post(std::span<const Send> sends, std::span<const Receive> receives) const override {
        auto requests = std::make_unique<Requests>();
        for (const Receive& receive : receives) {
            in_parts(receive.bytes, [&](std::byte* data, int count) {
                MPI_Irecv(data, count, MPI_BYTE, receive.from, 0, handle_, &requests->pending.emplace_back());
            });
        }
        for (const Send& send : sends) {
            in_parts(send.bytes, [&](const std::byte* data, int count) {
                MPI_Isend(data, count, MPI_BYTE, send.to, 0, handle_, &requests->pending.emplace_back());
                if (send.to != rank_) ++traffic_.messages, traffic_.bytes += count;
            });
        }
        return requests;
    }

    void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
        const auto count = static_cast<int>(own.size());
        MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_);
        ++traffic_.gathers;
    }

private:
    MPI_Comm handle_;
    int host_;
    int rank_ = 0;
    int size_ = 0;
    mutable Traffic traffic_;
};

// The run talks over a copy of the world, so what follows cannot meet its messages.

bool completes(MPI_Request& request, double seconds) {
    int done = 0;
    for (const Stopwatch watch; done == 0 && watch.seconds() < seconds;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return done != 0;
}

/// Whether no lower rank has failed too.
bool is_first_to_fail(const Communicator& world) {
    MPI_Request request = MPI_REQUEST_NULL;
    for (int higher = world.rank() + 1; higher < world.size(); ++higher) {
        MPI_Isend(nullptr, 0, MPI_BYTE, higher, 0, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    return !completes(request, 2);
}

}  // namespace

Launch::Launch() {
    if (!under_launcher()) return;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // Kernels and the writing of frames have threads, though only this one calls MPI. A library may grant less.
    if (provided < MPI_THREAD_FUNNELED && rank == 0)
        std::fputs("warning: this MPI library does not allow threads beside it, so the run may fail.\n", stderr);
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &handle);
    const Mpi neighbors(handle, 0);
    rank_on_host_ = neighbors.rank();
    ranks_on_host_ = neighbors.size();
    MPI_Comm_dup(MPI_COMM_WORLD, &handle);
    world_ = std::make_unique<Mpi>(handle, all_gather(neighbors, rank)[0]);
}

Launch::~Launch() {
    if (!world_) return;
    world_.reset();
    MPI_Finalize();
}

void Launch::fail(const std::string& message, int status) const {
    const auto speak = [&] { std::fputs((message + "\n").c_str(), stderr); };
    if (!world_) return speak();
    MPI_Request all_failed = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &all_failed);
    if (completes(all_failed, 5)) return world_->is_root() ? speak() : void();
    is_first_to_fail(*world_) ? speak() : std::this_thread::sleep_for(std::chrono::seconds(20));
    MPI_Abort(MPI_COMM_WORLD, status);
}

bool Launch::takes_gpu_memory() {
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0) return false;
#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI, or MPICH 4
    return MPIX_Query_cuda_support() != 0;
#else
    return false;
#endif
}

std::string Launch::library() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string version = text.data();
    return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace vivace
