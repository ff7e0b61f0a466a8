#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <thread>

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/launch.hpp"
#include "vivace/core/log.hpp"

namespace vivace {
namespace {

/// Stretches of memory that travel as one message. MPI takes them from where they lie, through buffers that stay in the
/// cache, which is twice as fast as packing them first.
struct Bundle {
    std::vector<std::byte*> starts;
    std::vector<int> lengths;
    int bytes = 0;

    /// Calls `start(data, count, type)`.
    template <class Start> void describe(const Start& start) const {
        if (starts.size() == 1) return start(starts[0], bytes, MPI_BYTE);
        std::vector<MPI_Aint> addresses(starts.size());
        for (std::size_t i = 0; i < starts.size(); ++i) MPI_Get_address(starts[i], &addresses[i]);
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_create_hindexed(static_cast<int>(starts.size()), lengths.data(), addresses.data(), MPI_BYTE, &type);
        MPI_Type_commit(&type);
        start(MPI_BOTTOM, 1, type);
        MPI_Type_free(&type);  // once the message is through with it
    }
};

/// One bundle for each rank, or more where MPI could not count the bytes in an int.
template <class Message>
std::map<int, std::vector<Bundle>> bundled(std::span<const Message> messages, int Message::*rank) {
    constexpr std::size_t longest = 1U << 30;
    std::map<int, std::vector<Bundle>> by_rank;
    for (const Message& message : messages) {
        std::vector<Bundle>& bundles = by_rank[message.*rank];
        for (auto rest = message.bytes; !rest.empty();) {
            if (bundles.empty() || bundles.back().bytes == longest) bundles.emplace_back();
            Bundle& bundle = bundles.back();
            bundle.starts.push_back(const_cast<std::byte*>(rest.data()));
            bundle.lengths.push_back(static_cast<int>(std::min(longest - bundle.bytes, rest.size())));
            bundle.bytes += bundle.lengths.back();
            rest = rest.subspan(bundle.lengths.back());
        }
    }
    return by_rank;
}

// MPI's default error handler ends the job, so no call here checks a return value.
class Mpi final : public Communicator {
    struct Requests final : Transfer {
        std::vector<MPI_Request> pending;
        void wait() override { MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE); }
    };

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
        for (const auto& [from, bundles] : bundled(receives, &Receive::from)) {
            for (const Bundle& bundle : bundles) {
                bundle.describe([&, from = from](void* data, int count, MPI_Datatype type) {
                    MPI_Irecv(data, count, type, from, 0, handle_, &requests->pending.emplace_back());
                });
            }
        }
        for (const auto& [to, bundles] : bundled(sends, &Send::to)) {
            for (const Bundle& bundle : bundles) {
                bundle.describe([&, to = to](const void* data, int count, MPI_Datatype type) {
                    MPI_Isend(data, count, type, to, 0, handle_, &requests->pending.emplace_back());
                });
                if (to != rank_) ++traffic_.messages, traffic_.bytes += bundle.bytes;
            }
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
