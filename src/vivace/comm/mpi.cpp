#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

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
    explicit Mpi(MPI_Comm owned) : handle_(owned) {
        MPI_Comm_rank(handle_, &rank_);
        MPI_Comm_size(handle_, &size_);
    }
    Mpi(const Mpi&) = delete;
    Mpi& operator=(const Mpi&) = delete;
    ~Mpi() override { MPI_Comm_free(&handle_); }

    int rank() const override { return rank_; }
    int size() const override { return size_; }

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
            });
        }
        return requests;
    }

    void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
        const auto count = static_cast<int>(own.size());
        MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_);
    }

    std::unique_ptr<Communicator> split(int group) const override {
        MPI_Comm part = MPI_COMM_NULL;
        MPI_Comm_split(handle_, group, rank_, &part);
        return std::make_unique<Mpi>(part);
    }

private:
    MPI_Comm handle_;
    int rank_ = 0;
    int size_ = 0;
};

/// Whether every rank gets here in time. The run talks over a copy of the world, so this cannot meet its messages.
bool all_arrive(double seconds) {
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    int arrived = 0;
    for (const Stopwatch watch; arrived == 0 && watch.seconds() < seconds;) {
        MPI_Test(&barrier, &arrived, MPI_STATUS_IGNORE);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return arrived != 0;
}

}  // namespace

Launch::Launch() {
    if (!under_launcher()) return;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &handle);
    world_ = std::make_unique<Mpi>(handle);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world_->rank(), MPI_INFO_NULL, &handle);
    const Mpi host(handle);
    rank_on_host_ = host.rank();
    ranks_on_host_ = host.size();
}

Launch::~Launch() {
    if (!world_) return;
    world_.reset();
    MPI_Finalize();
}

void Launch::fail(const std::string& message, int status) const {
    const bool together = !world_ || all_arrive(world_->is_root() ? 5 : 8);  // the root gives up first, and speaks
    if (world().is_root() || !together) std::fputs((message + "\n").c_str(), stderr);
    if (!together) MPI_Abort(MPI_COMM_WORLD, status);
}

std::string Launch::library() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string version = text.data();
    return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace vivace
