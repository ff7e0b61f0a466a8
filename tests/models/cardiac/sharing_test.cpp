#include "models/cardiac/fixture.hpp"

namespace vivace::cardiac {
namespace {

using CardiacSharing = test::BackendTest;

const std::string layered_ventricle = R"(
    mesh = { ventricle = { radius = 1, depth = 2, wall = 0.9, base = 0.5 }, spacing = 0.4 }
    fibers = {}
    numerics.scheme = "fem"
    time.end = 0.1
    [[region]]
    layers = [0.3, 0.7]
    )";

TEST_P(CardiacSharing, RunsRepeatOnlyTheStagesWhoseInputsDiffer) {
    Context cached = context();
    cached.inputs = std::make_shared<InputCache>();
    const Wave plain(layered_ventricle, cached);
    const Wave blocked(layered_ventricle + "cell.scale.gKr = 0.5", cached);
    const Wave weaker(layered_ventricle + "coupling = 0.5", cached);
    EXPECT_EQ(&blocked.tissue(), &plain.tissue());
    EXPECT_EQ(&weaker.tissue(), &plain.tissue());
    EXPECT_TRUE(blocked.simulation.diffusion().matrix == plain.simulation.diffusion().matrix);
    EXPECT_FALSE(weaker.simulation.diffusion().matrix == plain.simulation.diffusion().matrix);
}

VIVACE_ON_EVERY_BACKEND(CardiacSharing);

}  // namespace
}  // namespace vivace::cardiac
