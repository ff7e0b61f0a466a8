#include "vivace/engine/signals.hpp"

#include <thread>

#include "support.hpp"

namespace vivace {
namespace {

TEST(StopSignals, AShortageOfMemoryStopsOnlyItsOwnRun) {
    const StopSignals signals;
    std::thread([] {
        StopSignals::request();
        EXPECT_TRUE(StopSignals::take_request());
        StopSignals::request();
    }).join();
    EXPECT_FALSE(StopSignals::received() || StopSignals::take_request());
}

}  // namespace
}  // namespace vivace
