// However rows, terms and voxels are dealt out, nothing is lost and no bit changes.

#include <cmath>

#include "support.hpp"
#include "vivace/comm/partition.hpp"
#include "vivace/core/exact_sum.hpp"
#include "vivace/engine/state/shards.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::test {
namespace {

/// Rows whose numbers follow from their ids, unless they are restored.
struct NumberedRows final : Stateful {
    explicit NumberedRows(std::vector<std::uint64_t> own) : ids(std::move(own)) {
        for (const std::uint64_t id : ids) pairs.insert(pairs.end(), {std::sqrt(id), -1.0 / (id + 1.0)});
    }
    void state(Archive& archive) override {
        if (archive.restoring() && ids.empty()) ids = archive.stored_ids("rows");
        archive.table("rows", ids);
        archive.array("pair", pairs, 2);
    }
    std::string hash() { return state_hash(*this, serial(), Device::cpu()); }

    std::vector<std::uint64_t> ids;
    std::vector<double> pairs;
};

TEST(AnyPartition, OfRowsAmongShardsReadsBack) {
    const Scratch scratch;
    for (int seed = 0; seed < 20; ++seed) {
        RandomStream random(seed, 0);
        std::vector<std::uint64_t> ids(1 + random() % 60);
        for (std::uint64_t last = 0; std::uint64_t & id : ids) id = last += 1 + (std::uint64_t{random()} << 8);
        std::ranges::shuffle(ids, random);
        std::vector<std::vector<std::uint64_t>> shares(1 + random() % 7);
        for (const std::uint64_t id : ids) shares[random() % shares.size()].push_back(id);
        std::vector<std::filesystem::path> shards;
        for (const auto& share : shares) {
            NumberedRows rows(share);
            write_shard(shards.emplace_back(scratch / std::to_string(shards.size())), rows, serial());
        }

        NumberedRows all({});
        read_shards(shards, all, Archive::Purpose::resume, serial());
        EXPECT_EQ(all.hash(), NumberedRows(ids).hash()) << seed;

        ids.resize(1 + random() % ids.size());
        NumberedRows some(ids);
        some.pairs.clear();
        read_shards(shards, some, Archive::Purpose::resume, serial());
        EXPECT_EQ(some.pairs, NumberedRows(ids).pairs) << seed;
    }
}

TEST(AnyPartition, OfTermsGivesOneSum) {
    for (int seed = 0; seed < 50; ++seed) {
        RandomStream random(seed, 0);
        std::vector<double> terms(200);
        for (double& term : terms) term = std::ldexp(random.uniform() - 0.5, static_cast<int>(random() % 100) - 50);
        ExactSum in_order;
        for (const double term : terms) in_order += ExactSum(term);
        std::ranges::shuffle(terms, random);
        std::vector<ExactSum> parts(1 + random() % 9);
        for (const double term : terms) parts[random() % parts.size()] += ExactSum(term);
        ExactSum merged;
        for (const ExactSum& part : parts) merged += part;
        EXPECT_EQ(merged.value(), in_order.value()) << seed;
        for (const double term : terms) merged += ExactSum(-term);
        EXPECT_EQ(merged.value(), 0) << seed;
    }
}

TEST(AnyPartition, OfAGridKeepsEveryVoxelOnce) {
    for (int seed = 0; seed < 100; ++seed) {
        RandomStream random(seed, 0);
        const auto length = [&] { return 64 + static_cast<int>(random() % 900); };
        const Int3 cells{length(), length(), seed % 2 == 0 ? 1 : length()};
        const int ranks = 1 + static_cast<int>(random() % 12);
        const Partition partition(cells, ranks);
        std::size_t voxels = 0;
        for (int rank = 0; rank < ranks; ++rank) {
            const Box own = partition.box(rank);
            voxels += own.size();
            for (int other = 0; other < rank; ++other) {
                const Box theirs = partition.box(other);
                const auto apart = [&](int a) {
                    return own.end[a] <= theirs.first[a] || theirs.end[a] <= own.first[a];
                };
                EXPECT_TRUE(apart(0) || apart(1) || apart(2)) << seed;
            }
        }
        EXPECT_EQ(voxels, (Box{{}, cells}.size())) << seed;
    }
}

}  // namespace
}  // namespace vivace::test
