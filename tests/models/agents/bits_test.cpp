// One hash on any device, threads, ranks and boxes, and through a checkpoint.

#include <nlohmann/json.hpp>

#include "models/agents/test_tissue.hpp"
#include "vivace/engine/state/checkpoint.hpp"

namespace vivace::agents {
namespace {

/// Everything at once: three solvers, migration, attacks, eating, divisions and removals.
const std::string every_event = cube_of(100) + R"(
time = { phenotype_step = 1, diffusion_step = 0.05 }
substance.food = { diffusion = 1e3, initial = 1 }
substance.scent = { diffusion = 1e3, decay = 0.1, solver = 'lod' }
substance.waste = { diffusion = 100, solver = 'explicit' }
cells = [{ type = 'prey', lattice = { count = [11, 11, 11], spacing = 20 } },
         { type = 'hunter', random_box = { count = 900, min = [-100, -100, -100], max = [0, 100, 100] } }]
[type.prey]
death.apoptosis_duration = 2
set = { 'cycle entry' = 0.05, 'food uptake' = 1, 'scent secretion' = 5, 'adhesive affinity to hunter' = 0.5, 'waste export' = 10 }
rules = [{ signal = 'damage', increases = 'apoptosis', to = 1, half_max = 2, power = 4 },
         { signal = 'contact with hunter', increases = 'transform to hunter', to = 0.05, half_max = 2, power = 2 },
         { signal = 'food gradient', increases = 'cell-cell repulsion', to = 30, half_max = 0.001, power = 2 }]
[type.hunter]
volume.total = 900
set = { 'chemotactic response to scent' = 1, 'migration speed' = 6, 'attack prey' = 0.3, 'attack duration' = 2, 'phagocytose apoptotic cell' = 0.3, 'scent uptake' = 3 }
)";

struct TestRun {
    PreparedCase prepared;
    Context context;
    std::unique_ptr<Simulation> simulation;

    TestRun(const Context& where, const std::string& keys, const std::vector<std::string>& settings)
        : prepared(where, keys, settings), context(where), simulation(prepared.simulation(where)) {}

    std::string hash_at(double time) const {
        advance_to(*simulation, time);
        return state_hash(*simulation, context.ranks, context.device);
    }
    std::map<std::string, double> observables() const {
        const Simulation::Row row = simulation->observe();
        return {row.begin(), row.end()};
    }
};

class AgentBits : public test::BackendTest {
protected:
    /// Half the way on the test's backend and some boxes; the rest from a checkpoint, on others.
    std::map<std::string, double> expect_one_hash(const std::string& keys, std::vector<std::string> settings,
                                                  double end) {
        const TestRun plain(plain_context(), keys, settings);
        const test::Scratch scratch;
        settings.emplace_back("domain.boxes=[4, 3, 2]");
        const TestRun first(context(), keys, settings);
        EXPECT_EQ(first.hash_at(end / 2), plain.hash_at(end / 2));
        write_checkpoint(scratch / "half", *first.simulation, Json::object(), context().ranks);

        settings.back() = "domain.boxes=auto";
        const TestRun second(context(), keys, settings);
        const TestRun threaded({Device::cpu(2), serial(), context().log}, keys, settings);
        const std::string hash = plain.hash_at(end);
        for (const TestRun* resumed : {&second, &threaded}) {
            read_checkpoint(scratch / "half", *resumed->simulation, Archive::Purpose::resume, resumed->context.ranks);
            if (resumed == &threaded && test::world().size() > 1) continue;  // threads and ranks would fight for cores
            EXPECT_EQ(resumed->hash_at(end), hash);
            const auto counts = resumed->observables();
            if (resumed->context.ranks.is_root()) {
                EXPECT_EQ(counts, plain.observables());
            }
        }
        return plain.observables();
    }
};

TEST_P(AgentBits, ASpheroidHasOneHash) { EXPECT_GT(expect_one_hash(spheroid, {}, 60)["births"], 20); }

TEST_P(AgentBits, SlowASpheroidHasOneHashForHalfADay) { EXPECT_GT(expect_one_hash(spheroid, {}, 720)["removed"], 0); }

TEST_P(AgentBits, EveryEventHasOneHashWithinEachBounds) {
    for (const char* bounds : {"wall", "periodic", "open", "absorb"}) {  // the lattice lies on faces and cuts
        auto counts = expect_one_hash(every_event, {fmt::format("domain.bounds={}", bounds)}, 7);
        for (const char* event : {"births", "removed", "eaten"}) EXPECT_GT(counts[event], 0) << event;
        EXPECT_EQ(counts["live"] + counts["apoptotic"],
                  1331 + 900 + counts["births"] - counts["removed"] - counts["eaten"] - counts["absorbed"]);
    }
}

/// One rank keeps its lists through a meal, while ranks and periodic bounds build them anew.
TEST_P(AgentBits, MealsAmongGiantsHaveOneHash) {
    const std::string feast = cube_of(300) + R"(
        cells = [{ type = 'prey', ball = { radius = 90, spacing = 15 } }, { type = 'eater', ball = { radius = 90, count = 40 } },
                 { type = 'giant', points = [[90, 0, 0], [-70, 60, 0]] }]
        type.prey = { cycle = 'none', set.apoptosis = 0.02 }
        type.eater = { cycle = 'none', set = { apoptosis = 0, 'phagocytose apoptotic cell' = 0.5, 'migration speed' = 1 } }
        type.giant = { cycle = 'none', volume.total = 3e5, set.apoptosis = 0 })";
    for (const char* repulsion : {"10", "12"}) {  // alike, and not
        const std::string setting =
            fmt::format("type.giant.set={{ apoptosis = 0, 'cell-cell repulsion' = {} }}", repulsion);
        EXPECT_GT(expect_one_hash(feast, {setting}, 18)["eaten"], 30);
        TestTissue rebuilt(plain_context(), feast, {setting, "domain.bounds=periodic"});  // which has ghosts
        EXPECT_LT(
            norm(TestTissue(context(), feast, {setting}).at(12).positions().back() - rebuilt.at(12).positions().back()),
            1e-9);
    }
}

TEST_P(AgentBits, APeriodicPlaneHasOneHash) {
    expect_one_hash(example("soma_clustering"),
                    {"domain={ min = [-160, -160], max = [160, 160], bounds = 'periodic' }",
                     "cells[0].random_box={ count = 300 }", "cells[1].random_box={ count = 300 }"},
                    0.4);
}

TEST_P(AgentBits, ASwarmThatEmptiesItsBoxesHasOneHash) {
    const std::string swarm = R"(domain = { min = [0, 0, 0], max = [900, 820, 740] }
        time = { step = 0.1, phenotype_step = 4 }
        substance.lure = { diffusion = 1e5, dirichlet = { xmin = 0, xmax = 9 } }
        cells.ball = { radius = 60, spacing = 16, center = [100, 400, 400] }
        type.a.set = { 'lure uptake' = 1, 'chemotactic response to lure' = 1, 'migration speed' = 30, 'migration bias' = 0.9 })";
    expect_one_hash(swarm, {}, 16);
    TestTissue moving(context(), swarm);
    EXPECT_EQ(moving.at(16).tissue.timing().rebalances > 1, context().ranks.size() > 1);
    EXPECT_GT(measure_observables(moving.tissue).centroid[0], 400);
}

TEST_P(AgentBits, ReplicasHaveOneHash) { EXPECT_GT(expect_one_hash(spheroid, {"replicas=2"}, 24)["live_sd"], 0); }

VIVACE_ON_EVERY_BACKEND(AgentBits);

TEST(AgentSeed, ChangesTheHash) {
    EXPECT_NE(TestRun(alone(), spheroid, {}).hash_at(6), TestRun(alone(), spheroid, {"seed=2"}).hash_at(6));
}

}  // namespace
}  // namespace vivace::agents
