#include "vivace/engine/run.hpp"

#include "support.hpp"
#include "toy_model.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/engine/run/folder_sink.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/engine/run/task.hpp"
#include "vivace/engine/state/snapshot.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

using testing::HasSubstr;
using Mode = ResultsFolder::Mode;

class Engine : public BackendTest {
protected:
    RunResult run_case(const std::string& keys, const std::string& out, Mode mode = Mode::fresh, bool stop = false) {
        return run_on(context(), keys, out, mode, stop);
    }
    RunResult run_on(const Context& where, const std::string& keys, const std::string& out, Mode mode, bool stop) {
        LoadedCase loaded = toy_case(keys, scratch / "case.toml");
        Context own = where;
        own.stop = {};
        if (stop) own.stop.request();
        FolderSink folder({scratch / out, mode});
        return run(loaded, own, folder);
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

TEST_P(Engine, ARunInMemoryGivesWhatItsFolderWouldHold) {
    LoadedCase loaded = toy_case("");
    const RunResult kept = run(loaded, context());
    const RunResult written = run_case("", "out");
    for (const char* key : {"state_hash", "results", "units"}) EXPECT_EQ(kept.summary[key], written.summary[key]);
    EXPECT_EQ(to_csv(kept.recording.series), read_file(scratch / "out/series.csv"));
    EXPECT_EQ(kept.summary["units"]["series"], Json({{"time", "s"}, {"total", "mM"}}));
    if (!world().is_root()) return;
    ASSERT_EQ(kept.recording.frames.kept().size(), 5);
    EXPECT_EQ(kept.recording.frames.kept()[4][0].values, std::vector<float>({kept.outcome.results["total"], 1}));
}

TEST_P(Engine, AChangeHoldsFromItsTimeOnAndThroughAResume) {
    const std::string keys =
        "count = 2\nrate = 2\nchange = [{ at = 0.75, set = 'rate=6' }, { at = 1.5, set = 'rate=0' }]";
    const RunResult whole = run_case(keys, "whole");
    EXPECT_NEAR(whole.outcome.results["total"], 1 + std::exp(-0.75 - 3 * 0.75), 1e-14);
    while (!run_case(keys, "pieces", Mode::resume, true).finished) {
    }
    for (const std::string file : {"series.csv", "fields.vtkhdf"})
        EXPECT_EQ(checksum(scratch / "pieces" / file), checksum(scratch / "whole" / file)) << file;
    EXPECT_EQ(whole.recording.series.column("time"), std::vector({0.0, 0.5, 1.0, 1.5, 2.0}));
}

TEST_P(Engine, AWrongChangeIsFoundBeforeAnyWork) {
    const auto refusal = [&](const std::string& changes) {
        return message_of([&] { run_case("change = " + changes, "out"); });
    };
    EXPECT_THAT(refusal("[{ at = 1, set = 'count=3' }]"),
                HasSubstr("case.toml:2: change[0]: count cannot change in mid-run. Those that can are rate."));
    EXPECT_THAT(refusal("[{ at = 1, set = 'rate=fast' }]"), HasSubstr("change[0]: rate = \"fast\" cannot be read"));
    EXPECT_THAT(refusal("[{ at = 1, set = 'start_from=/' }]"), HasSubstr("names a new file"));
    EXPECT_THAT(refusal("[{ at = 1, set = 'rate=2' }, { at = 0.5, set = 'rate=3' }]"),
                HasSubstr("change[1] is earlier"));
    EXPECT_FALSE(exists(scratch / "out"));
}

VIVACE_ON_EVERY_BACKEND(Engine);

}  // namespace
}  // namespace vivace::test
