#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "support.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;

std::string refusal_of(const std::string& target, const std::string& bytes) {
    const Scratch scratch;
    return message_of([&] { fuzz_targets().at(target).read(bytes, scratch / "."); });
}

TEST(FuzzTargets, ReadTheirSeeds) {
    for (const auto& [name, target] : fuzz_targets()) {
        for (const std::string& seed : target.seeds) EXPECT_EQ(refusal_of(name, seed), "") << name;
    }
}

}  // namespace
}  // namespace vivace::test
