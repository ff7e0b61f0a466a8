#include <csignal>
#include <nlohmann/json.hpp>

#include "support.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

TEST(StopToken, StopsOnlyItsOwnRun) {
    const StopToken one, other, unwatched;
    StopSignals signals(other);
    one.request(StopToken::Reason::memory);
    EXPECT_EQ(one.reason(), StopToken::Reason::memory);
    EXPECT_FALSE(other.is_requested());
    std::raise(SIGUSR1);
    EXPECT_EQ(signals.release(), SIGUSR1);
    EXPECT_TRUE(other.is_requested());
    EXPECT_FALSE(unwatched.is_requested());
}

TEST(InputCache, PreparesOnceUntilAValueOrAFileChanges) {
    const Scratch scratch;
    const std::filesystem::path named = scratch.write("mesh.pts", "points");
    const std::filesystem::path beside = scratch.write("mesh.elem", "elements");
    const auto cache = std::make_shared<InputCache>();
    int made = 0;
    const auto prepare = [&](double spacing) {
        Log log;
        if (made == 0) log.warn("it is coarse.");  // which must not hide that warning from later runs
        InputCache::Files files;
        const Context context{.device = Device::cpu(), .ranks = serial(), .log = log, .inputs = cache};
        auto text = shared_input(context, {named.string(), spacing}, files, [&] {
            ++made;
            files.push_back(beside);
            log.warn("it is coarse.");
            return read_file(named) + read_file(beside);
        });
        EXPECT_EQ(files, InputCache::Files{beside});
        EXPECT_EQ(log.warnings(), std::vector<std::string>{"it is coarse."});
        return text;
    };
    EXPECT_EQ(prepare(1), prepare(1));
    prepare(2);
    prepare(1);
    EXPECT_EQ(made, 2);
    scratch.write("mesh.elem", "others");
    EXPECT_EQ(*prepare(1), "pointsothers");
    scratch.write("mesh.pts", "nodes");
    EXPECT_EQ(*prepare(1), "nodesothers");
}

}  // namespace
}  // namespace vivace::test
