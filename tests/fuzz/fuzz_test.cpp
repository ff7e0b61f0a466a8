#include <cmath>

#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "support.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/cytometry/procell.hpp"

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

TEST(FuzzFindings, AnImageWithoutAnOrigin) {
    EXPECT_THAT(refusal_of("nifti", nifti_sample(1, false).replace(268, 4, bytes_of(NAN))), HasSubstr("lies nowhere"));
}

TEST(FuzzFindings, AQuiescentPopulationWithADeviation) {
    const Scratch scratch;
    const auto file = scratch.write("a.prc", replaced(procell_sample(0), "S'-'\nS'-'", "S'-'\nF3"));
    EXPECT_FALSE(read_procell_project(file).populations.at(0).sd.has_value());
}

TEST(FuzzFindings, NumbersBeyondTheirTypes) {
    EXPECT_THAT(refusal_of("procell", replaced(procell_sample(0), "F240", "Finf")), HasSubstr("has inf where"));
    EXPECT_THAT(refusal_of("opencarp", "2\n0 0 0\n1 0 0\f1\nLn 0 1\f1\n1e39 0 0"),
                HasSubstr("mesh.lon:2: 1e+39 is too large"));
    EXPECT_THAT(refusal_of("opencarp", "4\n0 0 0\n1e-105 0 0\n0 1e-105 0\n0 0 1e-105\f1\nTt 0 1 2 3"),
                HasSubstr("is flat"));
}

}  // namespace
}  // namespace vivace::test
