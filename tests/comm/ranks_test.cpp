#include <numeric>

#include "support.hpp"
#include "vivace/comm/halo.hpp"
#include "vivace/comm/streaming.hpp"

namespace vivace::test {
namespace {

using Ranks = BackendTest;

TEST_P(Ranks, JoinListsOfUnequalLength) {
    std::vector<int> expected;
    for (int rank = 0; rank < world().size(); ++rank) expected.insert(expected.end(), rank, rank);
    const std::vector<int> own(world().rank(), world().rank());
    EXPECT_EQ(all_join(world(), own), expected);
    EXPECT_EQ(join_on_root(world(), own), world().is_root() ? expected : std::vector<int>());
    EXPECT_EQ(broadcast(world(), std::vector{world().rank() + 5}), std::vector{5});
}

TEST_P(Ranks, OneRanksErrorReachesAll) {
    const auto fail_on_last = [] {
        if (world().rank() + 1 == world().size()) throw NumericalError("only here");
    };
    EXPECT_EQ(message_of<NumericalError>([&] { fail_together(world(), fail_on_last); }), "only here");
}

TEST_P(Ranks, SortedListsReachTheRootInSmallPiecesAndInOrder) {
    std::vector<int> own;
    for (int number = 0; number < 500; ++number) {
        if ((number < 200 ? 0 : number * number / 7) % world().size() == world().rank()) own.push_back(number);
    }
    const auto key = [&](std::size_t row) { return own[row]; };
    const auto take_all = [](const auto& next) {
        int expected = 0;
        for (std::vector<int> piece; !(piece = next()).empty();) {
            EXPECT_LE(piece.size(), 33);
            std::ranges::sort(piece);
            for (const int number : piece) EXPECT_EQ(number, expected++);
        }
        EXPECT_EQ(expected, 500);
    };
    on_root_merging(world(), own, 1, key, take_all, 30);
    const auto fail_midway = [](const auto& next) { throw SystemError("full after {}", next().front()); };
    EXPECT_EQ(message_of<SystemError>([&] { on_root_merging(world(), own, 1, key, fail_midway, 30); }), "full after 0");
}

TEST_P(Ranks, SenderAndReceiverMayCutAMessageDifferently) {
    const int before = (world().rank() + world().size() - 1) % world().size();
    const auto numbers_of = [](int rank) {
        std::vector<int> numbers(60'000);
        std::iota(numbers.begin(), numbers.end(), rank);
        return numbers;
    };
    const std::vector<int> out = numbers_of(world().rank());
    std::vector<int> in(out.size() + 1);
    std::vector<Communicator::Send> sends;
    for (std::size_t first = 0; first < out.size(); first += 300)
        sends.push_back({(world().rank() + 1) % world().size(), std::as_bytes(std::span(out).subspan(first, 300))});
    const std::vector<Communicator::Receive> receives{{before, std::as_writable_bytes(std::span(in).first(7))},
                                                      {before, std::as_writable_bytes(std::span(in).subspan(8))}};
    world().post(sends, receives)->wait();
    std::vector<int> expected = numbers_of(before);
    expected.insert(expected.begin() + 7, 0);
    EXPECT_TRUE(in == expected);
}

TEST_P(Ranks, HalosPassAroundARing) {
    const int rank = world().rank();
    const int before = (rank + world().size() - 1) % world().size();
    Buffer<double> values(device(), std::vector<double>{10.0 + rank, 20.0 + rank, 0, 0});
    Halo<double> halo(device(), world(), {{(rank + 1) % world().size(), {1, 0}, {}}, {before, {}, {2, 3}}});
    halo.begin(values.view());
    halo.end(values.view());
    EXPECT_EQ(values.download(2, 2), (std::vector{20.0 + before, 10.0 + before}));
}

TEST_P(Ranks, MessagesArriveByEveryRoute) {
    const auto count = [](int from, int to, int plan) {
        return static_cast<std::size_t>((from + 2 * to + plan) % 4) * plan;
    };
    const auto content = [](int from, int to, int round) { return 100.0 * from + 10 * to + round; };
    const int rank = world().rank();
    for (const std::string route : {"ipc", "pinned"}) {
        setenv("VIVACE_HALOS", route.c_str(), 1);
        HaloTransport transport(device(), world());
        for (const int plan : {1, 300'001, 2}) {  // the boxes grow, and some messages are empty
            std::vector<HaloTransport::Message> messages(world().size());
            for (int other = 0; other < world().size(); ++other)
                messages[other] = {other, count(rank, other, plan), count(other, rank, plan)};
            transport.plan(messages, sizeof(double));
            for (int round = 0; round < 5; ++round) {
                std::vector<double> out;
                std::vector<double> expected;
                for (const HaloTransport::Message& message : messages) {
                    out.insert(out.end(), message.sent, content(rank, message.rank, round));
                    expected.insert(expected.end(), message.received, content(message.rank, rank, round));
                }
                Buffer<double> in(device(), expected.size());
                in.memory().copy(transport.outbox<double>().data(), out.data(), out.size() * sizeof(double));
                transport.send<double>();
                in.memory().copy(in.view().data(), transport.receive<double>().data(), in.size() * sizeof(double));
                EXPECT_TRUE(in.download() == expected) << route << ", round " << round;
            }
        }
        const bool is_peer = route == "ipc" || world().size() == 1;
        const auto on_gpu = is_peer ? HaloTransport::Route::peer : HaloTransport::Route::pinned;
        EXPECT_EQ(transport.route((rank + 1) % world().size()),
                  device().is_gpu() ? on_gpu : HaloTransport::Route::message);
    }
    unsetenv("VIVACE_HALOS");
}

VIVACE_ON_EVERY_BACKEND(Ranks);

}  // namespace
}  // namespace vivace::test
