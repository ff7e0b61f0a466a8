// What the machine allows: control groups, and cards that a build can use.

#include <cmath>

#include "support.hpp"
#include "vivace/device/architectures.hpp"
#include "vivace/device/cgroup.hpp"

namespace vivace {
namespace {

using testing::HasSubstr;

ControlGroups mocked_groups(const std::vector<std::pair<std::string, std::string>>& files,
                            const test::Scratch& scratch) {
    for (const auto& [name, text] : files) {
        std::filesystem::create_directories((scratch / name).parent_path());
        scratch.write(name, text + "\n");
    }
    return ControlGroups(scratch / "");
}

TEST(ControlGroups, TheTightestLimitOnTheWayToTheRootHolds) {
    const test::Scratch scratch;
    const ControlGroups groups =
        mocked_groups({{"proc/self/cgroup", "0::/jobs/7/step"},
                       {"proc/self/mountinfo", "30 1 0:26 / /groups rw shared:4 - cgroup2 none rw"},
                       {"groups/jobs/memory.max", "9000"},
                       {"groups/jobs/memory.stat", "anon 6000\nfile 2500\nshmem 500"},
                       {"groups/jobs/cpu.max", "250000 100000"},
                       {"groups/jobs/7/memory.max", "4000"},
                       {"groups/jobs/7/step/memory.max", "max"},
                       {"groups/jobs/7/step/cpu.max", "max 100000"},
                       {"groups/jobs/8/memory.max", "1"}},
                      scratch);
    EXPECT_EQ(groups.free_bytes(), 2500);
    EXPECT_EQ(groups.processors(), 2.5);
}

TEST(ControlGroups, VersionOneIsReadWhereAContainerMountsPartOfIt) {
    const test::Scratch scratch;
    const ControlGroups groups =
        mocked_groups({{"proc/self/cgroup", "5:cpuset:/\n4:memory:/box/task\n3:cpu,cpuacct:/box"},
                       {"proc/self/mountinfo",
                        "30 1 0:26 /box /groups/memory rw - cgroup cgroup rw,memory\n"
                        "31 1 0:27 /box /groups/cpu rw - cgroup cgroup rw,cpu,cpuacct"},
                       {"groups/memory/memory.limit_in_bytes", "9223372036854771712"},
                       {"groups/memory/task/memory.limit_in_bytes", "5000"},
                       {"groups/memory/task/memory.stat", "rss 1\ntotal_cache 3000\ntotal_rss 1200"},
                       {"groups/cpu/cpu.cfs_quota_us", "150000"},
                       {"groups/cpu/cpu.cfs_period_us", "50000"}},
                      scratch);
    EXPECT_EQ(groups.free_bytes(), 3800);
    EXPECT_EQ(groups.processors(), 3);
}

TEST(ControlGroups, WithoutAnyThereIsNoLimit) {
    const test::Scratch scratch;
    const ControlGroups groups(scratch / "");
    EXPECT_TRUE(std::isinf(groups.free_bytes()) && std::isinf(groups.processors()));
}

TEST(Architectures, ACardNeedsItsOwnCodeOrADriverThatTranslates) {
    const auto obstacle = [](int capability, int driver) {
        return cuda::why_incompatible(std::array{80, 90},
                                      {.capability = capability, .driver = driver, .toolkit = 12060});
    };
    EXPECT_EQ(obstacle(86, 12020), "");
    EXPECT_EQ(obstacle(90, 12020), "");
    EXPECT_EQ(obstacle(120, 12080), "");
    EXPECT_THAT(obstacle(120, 12020), HasSubstr("knows CUDA 12.2"));
    EXPECT_THAT(obstacle(75, 13000), HasSubstr("needs 8.0 or later"));
}

}  // namespace
}  // namespace vivace
