#include "vivace/engine/session.hpp"

#include "support.hpp"
#include "toy_model.hpp"
#include "vivace/engine/run.hpp"

namespace vivace::test {
namespace {

using Steering = BackendTest;

void go_to(Session& session, double time) {
    while (!session.advance(time)) {
    }
}

TEST_P(Steering, ASteeredRunRepeatsFromItsCase) {
    Session session(toy_case("change = [{ at = 1.5, set = 'rate=0.5' }]"), context());
    go_to(session, 0.7);
    session.change({{"rate", 3}});
    go_to(session, 2);
    Json saved = session.resolved();
    EXPECT_EQ(saved["change"][0], Json({{"at", 0.75}, {"set", {"rate=3"}}}));

    saved.erase("model");
    LoadedCase again = toy_case(to_toml(saved));
    const RunResult repeated = run(again, context());
    const RunResult steered = session.result();
    EXPECT_EQ(steered.summary["state_hash"], repeated.summary["state_hash"]);
    EXPECT_EQ(steered.recording.series.rows, repeated.recording.series.rows);
}

TEST_P(Steering, ACopyGoesOnByItself) {
    Session original(toy_case("count = 2\nrate = 2"), context());
    go_to(original, 1);
    Log log;
    Session copy(original, log);
    copy.change({{"rate", 4}});
    go_to(copy, 2);
    go_to(original, 2);
    EXPECT_NEAR(original.result().outcome.results["total"], 1 + std::exp(-2.0), 1e-14);
    EXPECT_NEAR(copy.result().outcome.results["total"], 1 + std::exp(-3.0), 1e-14);
    EXPECT_TRUE(original.resolved()["change"].empty());
}

TEST_P(Steering, ARefusedChangeLeavesAllAsItWas) {
    Session session(toy_case(""), context());
    go_to(session, 1);
    const Json before = session.result().summary["state_hash"];
    EXPECT_THAT(message_of([&] {
                    session.change({{"rate", 2}, {"count", 7}});
                }),
                testing::HasSubstr("count cannot change"));
    EXPECT_EQ(session.result().summary["state_hash"], before);
    EXPECT_TRUE(session.resolved()["change"].empty());
}

VIVACE_ON_EVERY_BACKEND(Steering);

}  // namespace
}  // namespace vivace::test
