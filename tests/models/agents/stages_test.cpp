// A stage and its columns, written as new physics would be, get all that the built-in ones do.

#include <nlohmann/json.hpp>

#include "models/agents/test_tissue.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/models/agents/output/cell_table.hpp"

namespace vivace::agents {
namespace {

struct TracerColumns {
    View<std::uint32_t> age;  ///< in steps
    View<double> dye;
    Link mother;

    void declare(Columns& columns) {
        columns.add("age", age).reset(Column::in_daughter).in_tables("count");
        columns.add("dye", dye, 1).conserved();
        columns.add("mother", mother);
    }
};

/// It works on the host, since no .cu file lists kernels of the tests.
struct TracerStage final : Stage {
    static void declare_columns(const CompiledModel& /*model*/, Columns& columns) {
        columns.add_group<TracerColumns>();
    }

    void run(Tissue& tissue) override {
        const auto tracer = tissue.cells().view<TracerColumns>();
        for (std::size_t i = 0; i < tissue.cells().size(); ++i) ++tracer.age[i];
    }

    void after_divisions(Tissue& tissue, const Divisions& divisions) override {
        const auto tracer = tissue.cells().view<TracerColumns>();
        for (std::size_t k = 0; k < divisions.count; ++k)
            tracer.mother.set(divisions.first_daughter + k, tissue.cells().view().id[divisions.mothers[k]]);
    }
};

class AgentStages : public testing::TestWithParam<const char*> {
protected:
    AgentStages() {
        std::ranges::copy(all_stages(), std::back_inserter(stages));
        stages.push_back(stage<TracerStage>());
    }

    /// 40 cells that divide, and that run across the ranks' boxes.
    const std::string runners = R"(domain = { min = [0, 0, 0], max = [200, 200, 200], bounds = 'periodic' }
        time.phenotype_step = 1
        cells.random_box.count = 40
        type.a.set = { apoptosis = 0, 'cycle entry' = 0.1, 'migration speed' = 20 })";
    const Context everywhere{Device::cpu(), test::world(), alone().log};
    std::vector<StageKind> stages;
};

TEST_P(AgentStages, NewColumnsFollowCellsThroughDivisionAndMigration) {
    TestTissue grown(everywhere, runners, {}, stages);
    const Records cells = grown.at(20).cells();
    std::map<std::uint64_t, Birth> births;
    for (const Birth& birth : all_join(test::world(), grown.tissue.lineage())) births[birth.daughter] = birth;
    ASSERT_GT(births.size(), 100);

    const auto column = [&](const char* name) { return grown.tissue.cells().column(name); };
    double dye = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const auto found = births.find(cells.get<std::uint64_t>(row, Records::id));
        const Birth birth = found != births.end() ? found->second : Birth{.daughter = 0, .mother = no_cell, .step = 0};
        EXPECT_EQ(cells.get<std::uint32_t>(row, column("age")), 200 - birth.step);
        EXPECT_EQ(cells.get<std::uint64_t>(row, column("mother")), birth.mother);
        dye += cells.get<double>(row, column("dye"));
    }
    EXPECT_EQ(dye, 40);
    EXPECT_THAT(CellTable(grown.tissue).header(), testing::EndsWith("pressure,age\n"));
}

TEST_P(AgentStages, NewColumnsAreSavedHashedAndLent) {
    const PreparedCase prepared(everywhere, runners);
    const auto hash_at_end = [&](Simulation& simulation) {
        advance_to(simulation, 10);
        return state_hash(simulation, test::world(), Device::cpu());
    };
    const test::Scratch scratch;
    const auto whole = prepared.simulation(everywhere, stages);
    advance_to(*whole, 5);
    write_checkpoint(scratch / "half", *whole, Json::object(), test::world());
    const auto resumed = prepared.simulation(everywhere, stages);
    read_checkpoint(scratch / "half", *resumed, Archive::Purpose::resume, test::world());

    EXPECT_EQ(hash_at_end(*resumed), hash_at_end(*whole));
    EXPECT_NE(hash_at_end(*prepared.simulation(everywhere)), hash_at_end(*whole));
    EXPECT_THAT(whole->arrays(), testing::Contains(testing::Field(&StateArray::name, "dye")));
}

INSTANTIATE_TEST_SUITE_P(Backends, AgentStages, testing::Values("cpu"));  // so that they run on three ranks too

}  // namespace
}  // namespace vivace::agents
