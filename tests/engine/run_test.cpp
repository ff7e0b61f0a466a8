#include "vivace/engine/run/run.hpp"

#include "engine/decay.hpp"
#include "support.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/engine/run/task.hpp"
#include "vivace/engine/state/snapshot.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;
using Mode = ResultsFolder::Mode;

class Levels final : public Simulation {
public:
    Levels(int count, double rate, const Context& context) : context_(context) {
        std::vector<double> rates;
        for (int id = context.ranks.rank(); id < count; id += context.ranks.size()) {
            ids_.push_back(id);
            rates.push_back(rate * id / count);
        }
        rate_ = {context.device, rates};
        level_ = {context.device, std::vector(ids_.size(), 1.0)};
    }
    double time() const override { return 0.125 * static_cast<double>(steps_); }
    std::int64_t steps() const override { return steps_; }
    void advance(double /*until*/) override {
        for_each(context_.device, level_.size(), Decay{rate_.view(), level_.view()});
        ++steps_;
        if (std::isnan(total())) throw NumericalError("the level overflowed.");
    }
    Row observe() override { return {{"total", total()}}; }
    std::vector<Field> fields(const std::vector<std::string>& /*names*/) override {
        const Field field{{"total", "mM"}, {float(total()), 1}, {{}, {2, 1, 1}}};
        return std::vector(context_.ranks.is_root() ? 1 : 0, field);
    }
    Geometry geometry() const override { return ImageGrid{{2, 1, 0}}; }
    void state(Archive& archive) override {
        if (archive.purpose() != Archive::Purpose::start_from) archive.value("steps", steps_);
        archive.table("levels", ids_);
        archive.array("level", level_);
    }
    void conclude(Outcome& outcome, const History& /*history*/) override { outcome.results["total"] = total(); }

private:
    double total() {
        return all_sum(context_.ranks, reduce(context_.device, level_.size(), TotalLevel{level_.view()})).value();
    }

    Context context_;
    std::vector<std::uint64_t> ids_;
    Buffer<double> rate_, level_;
    std::int64_t steps_ = 0;
};

struct LevelsCase final : Case {
    struct Time {
        double end = 2;
        void declare(Keys& keys) { keys.add("end", end, "").unit("s"); }
    } time;
    int count = 5000;
    double rate = 1;
    TimedOutput output{"s", {"total"}, {"total"}};

    void declare(Keys& keys) override {
        keys.add("time", time, "");
        keys.add("count", count, "");
        keys.add("rate", rate, "");
        keys.add("output", output, "");
        declare_start_from(keys);
    }
    void check(Problems& /*problems*/) override { output.settle(time.end, 0.5); }
    const Output& output_keys() const override { return output; }
    Plan prepare(const Context& /*context*/, Problems& /*problems*/) override { return {}; }
    std::unique_ptr<Job> start(const Context& context) override {
        return time_loop(std::make_unique<Levels>(count, rate, context), time.end, output, context.ranks);
    }
};

/// Ten squares, and then an item that needs them all.
struct Squares final : Task {
    std::string item_name() const override { return "squares"; }
    std::size_t items() const override { return 11; }
    std::size_t ready(std::size_t done) const override { return done < 10 ? 10 : 11; }
    std::size_t batch_size(std::size_t /*first*/) const override { return 2; }
    Results run(std::size_t first, std::size_t end, const Results& done, const Context& /*context*/) override {
        Results results;
        std::size_t sum = 0;
        for (const Json& result : done) sum += result.get<std::size_t>();
        for (std::size_t item = first; item < end; ++item) results.emplace_back(item < 10 ? item * item : sum);
        return results;
    }
    void conclude(const Results& done, Outcome& outcome, ResultsFolder& /*folder*/) override {
        outcome.results["sum"] = done.back();
    }
};

struct SquaresCase final : Case {
    Output output;
    void declare(Keys& /*keys*/) override {}
    const Output& output_keys() const override { return output; }
    Plan prepare(const Context& /*context*/, Problems& /*problems*/) override { return {}; }
    std::unique_ptr<Job> start(const Context& context) override {
        return task_loop(std::make_unique<Squares>(), context);
    }
};

class Engine : public BackendTest {
protected:
    RunResult run_case(const std::string& keys, const std::string& out, Mode mode = Mode::fresh, bool stop = false) {
        return run_on(context(), keys, out, mode, stop);
    }
    RunResult run_on(const Context& where, const std::string& keys, const std::string& out, Mode mode, bool stop) {
        const Model model{"toy", "", {{"levels", "", make_case<LevelsCase>}, {"squares", "", make_case<SquaresCase>}}};
        LoadedCase loaded(model, Document("model = 'toy'\n" + keys, scratch / "case.toml"));
        return run(loaded, where, {scratch / out, mode, stop ? std::optional(0.0) : std::nullopt});
    }
    Scratch scratch;
};

TEST_P(Engine, WritesARowAtEachOutputTimeAndAtTheEnd) {
    const RunResult result = run_case("count = 2\nrate = 2\ntime.end = 1.25", "out");
    EXPECT_NEAR(result.outcome.results["total"], 1 + std::exp(-1.25), 1e-14);
    EXPECT_EQ(read_file(scratch / "out/series.csv"),
              "time,total\n0,2\n0.5,1.60653065971\n1,1.36787944117\n1.25,1.28650479686\n");
    EXPECT_EQ(result.summary["status"], "finished");
    EXPECT_EQ(result.summary["performance"]["steps"], 10);
}

TEST_P(Engine, ARunStoppedAtEveryStepEqualsTheUnbrokenOne) {
    const RunResult whole = run_case("", "whole");
    int stops = 0;
    while (!run_case("", "pieces", Mode::resume, true).finished) ++stops;
    EXPECT_EQ(stops, 15);
    EXPECT_EQ(run_case("", "pieces", Mode::resume).summary["state_hash"], whole.summary["state_hash"]);
    for (const std::string file : {"series.csv", "fields.vtkhdf", "case.toml"}) {
        EXPECT_EQ(checksum(scratch / "pieces" / file), checksum(scratch / "whole" / file)) << file;
    }
}

TEST_P(Engine, ACheckpointResumesOnAnotherRankCountAndDevice) {
    const RunResult whole = run_case("", "whole");
    run_case("", "moved", Mode::fresh, true);
    on_root(world(), [&] { run_on(plain_context(), "", "moved", Mode::resume, true); });
    EXPECT_EQ(run_case("", "moved", Mode::resume).summary["state_hash"], whole.summary["state_hash"]);
}

TEST_P(Engine, ResumingAllowsOnlyALaterEndOrOtherOutput) {
    run_case("", "out");
    EXPECT_THAT(message_of([&] { run_case("rate = 3", "out", Mode::resume); }),
                HasSubstr("case.toml:2: cannot resume: rate is 3.0, but was 1.0"));
    EXPECT_THAT(message_of([&] { run_case("time.end = 1", "out", Mode::resume); }), HasSubstr("time.end is 1.0"));
    EXPECT_EQ(run_case("time.end = 4\noutput.every = 2", "out", Mode::resume).summary["state_hash"],
              run_case("time.end = 4", "long").summary["state_hash"]);
}

TEST_P(Engine, ADamagedCheckpointIsRefused) {
    run_case("", "out", Mode::fresh, true);
    std::string shard = read_file(scratch / "out/checkpoint/state-1-0.h5");
    shard.back() ^= 1;
    scratch.write("out/checkpoint/state-1-0.h5", shard);
    EXPECT_THAT(message_of([&] { run_case("", "out", Mode::resume); }), HasSubstr("state-1-0.h5 is damaged"));
}

TEST_P(Engine, ADamagedCheckpointGivesWayToTheOneBefore) {
    const RunResult whole = run_case("", "whole");
    for (int stop = 0; stop < 3; ++stop) run_case("", "out", Mode::resume, true);
    for (const std::string name : {"out/checkpoint/state-3-0.h5", "out/checkpoint/manifest.json"}) {
        std::string bytes = read_file(scratch / name);
        bytes[name.ends_with("h5") ? bytes.size() / 2 : bytes.find("0.375")] ^= 1;
        all_gather(world(), 0);  // all have read it
        scratch.write(name, bytes);
        const RunResult resumed = run_case("", "out", Mode::resume, true);
        EXPECT_EQ(resumed.summary["performance"]["steps"], 3);
        EXPECT_THAT(resumed.summary["warnings"].back().get<std::string>(), HasSubstr(name + " is damaged"));
    }
    EXPECT_EQ(run_case("", "out", Mode::resume).summary["state_hash"], whole.summary["state_hash"]);
    EXPECT_EQ(checksum(scratch / "out/fields.vtkhdf"), checksum(scratch / "whole/fields.vtkhdf"));
}

TEST_P(Engine, ForceRemovesOnlyOurOwnFiles) {
    run_case("", "out");
    scratch.write("out/frames/notes.txt", "mine");
    scratch.write("kept.txt", "mine");
    scratch.write("out/vivace.files", read_file(scratch / "out/vivace.files") + "../kept.txt\n");
    EXPECT_THAT(message_of([&] { run_case("", "out"); }), HasSubstr("already holds results"));
    EXPECT_THAT(message_of([&] { run_case("start_from = 'out'", "out", Mode::force); }),
                HasSubstr("which this run would replace"));
    run_case("time.end = 0.5", "out", Mode::force);
    EXPECT_EQ(read_file(scratch / "out/frames/notes.txt"), "mine");
    EXPECT_EQ(read_file(scratch / "kept.txt"), "mine");
    EXPECT_FALSE(std::filesystem::exists(scratch / "out/frames/000002-0.h5"));

    scratch.write("case.toml", "# mine");
    EXPECT_THAT(message_of([&] { run_case("", ".", Mode::force); }), HasSubstr("Vivace did not write it"));
}

TEST_P(Engine, StartFromTakesTheStateAndRestartsTheClock) {
    run_case("count = 2", "first");
    const RunResult second = run_case("count = 2\nrate = 2\nstart_from = 'first'", "second");
    EXPECT_NEAR(second.outcome.results["total"], 1 + std::exp(-3.0), 1e-14);
    EXPECT_THAT(message_of([&] { run_case("count = 9\nstart_from = 'first'", "third"); }),
                HasSubstr("another mesh or grid"));
}

TEST_P(Engine, AFailureIsRecordedAndKeepsTheLastCheckpoint) {
    EXPECT_EQ(message_of<NumericalError>([&] { run_case("rate = -100\noutput.checkpoint_every = 0", "out"); }),
              "the level overflowed.");
    EXPECT_EQ(Json::parse(read_file(scratch / "out/summary.json"))["status"], "failed");
    EXPECT_TRUE(std::filesystem::exists(scratch / "out/checkpoint/manifest.json"));
}

TEST_P(Engine, ATaskRunsInStagesAndResumes) {
    EXPECT_FALSE(run_case("task = 'squares'", "out", Mode::fresh, true).finished);
    run_case("task = 'squares'", "out", Mode::resume);
    EXPECT_EQ(Json::parse(read_file(scratch / "out/summary.json"))["results"]["sum"], 285);
}

TEST_P(Engine, ASnapshotBranchesInMemory) {
    Levels levels(100, 1, context());
    advance_to(levels, 1);
    Snapshot snapshot(levels);
    const std::string before = state_hash(levels, world(), device());
    advance_to(levels, 2);
    EXPECT_NE(state_hash(levels, world(), device()), before);
    snapshot.restore(levels);
    EXPECT_EQ(state_hash(levels, world(), device()), before);
}

VIVACE_ON_EVERY_BACKEND(Engine);

}  // namespace
}  // namespace vivace::test
