#include "models/cardiac/fixture.hpp"
#include "vivace/engine/state/snapshot.hpp"
#include "vivace/io/files.hpp"
#include "vivace/models/cardiac/tasks/varp/case.hpp"
#include "vivace/models/cardiac/tasks/varp/study.hpp"

namespace vivace::cardiac {
namespace {

const std::string ring = R"(
    mesh.file = "carp/ring.pts"
    region = [{ tag = 1, diffusivity = 0.04 },
              { tag = 2, diffusivity = 0.04, cell.scale = { gNa = 0.38, gCaL = 0.31, gKr = 0.3, gKs = 0.2 } }]
)";

struct Study {
    Study(const std::string& text, const Context& context)
        : loaded(model(), Document("model = 'cardiac'\ntask = 'varp'\nprotocol.train.beats = 2\n" + text,
                                   test::shared_folder() / "data/cardiac/case.toml")),
          plan(loaded.prepare(context)),
          job(setup(), context) {}

    const VarpSetup& setup() const { return dynamic_cast<const VarpCase&>(loaded.parameters()).setup(); }
    const std::vector<Trial>& trials() {
        while (!job.finished()) job.work();
        return job.round().scans()[0].record.trials;
    }
    /// I for induced, c for captured and - for not.
    std::string verdicts() {
        std::string letters;
        for (const Trial& trial : trials()) letters += "-cI"[static_cast<int>(trial.verdict)];
        return letters;
    }

    LoadedCase loaded;
    Plan plan;
    PacingStudy job;
};

std::string ring_study(const std::string& protocol) {
    return ring + "site = [{ name = 'a', nodes = 'carp/ring_site.vtx' }]\nprotocol.stimulus.duration = 2\n" + protocol;
}

using CardiacPacing = test::BackendTest;

TEST_P(CardiacPacing, TheRingIsInducibleInAWindowOfIntervals) {
    VIVACE_NEEDS_SHARED();
    const std::string keys =
        ring_study("protocol.exhaustive = true\nprotocol.premature = { beats = 1, longest = 350, shortest = 310 }\n");
    Study reference(keys + "accuracy = 'reference'", context());
    EXPECT_EQ(reference.verdicts(), "cIII-");
    EXPECT_EQ(Study(keys, context()).verdicts(), "cIII-");
    const Trial& trial = reference.trials().at(2);
    EXPECT_NEAR(trial.cycle_length, 445, 12);
    // The wave leaves the border zone, nodes 0 to 80, next to the site, which it had blocked.
    EXPECT_THAT(reference.setup().tissue().ids().at(trial.exit), testing::AllOf(testing::Ge(70), testing::Le(110)));
}

TEST_P(CardiacPacing, OneLesionCuresTheRingAlsoAcrossStops) {
    VIVACE_NEEDS_SHARED();
    const std::string keys = ring_study(
        "protocol.watch = 1400\nprotocol.premature = { beats = 1, longest = 340, shortest = 330 }\nablation = {}");
    Study unbroken(keys, plain_context());
    EXPECT_EQ(unbroken.verdicts(), "cc");

    auto study = std::make_unique<Study>(keys, context());
    while (!study->job.finished()) {
        study->job.work();
        auto resumed = std::make_unique<Study>(keys, context());
        Snapshot(study->job).restore(resumed->job);
        study = std::move(resumed);
    }
    EXPECT_EQ(state_hash(study->job, test::world(), device()), state_hash(unbroken.job, serial(), Device::cpu()));
    Outcome outcome;
    study->job.conclude(outcome, {});
    if (!test::world().is_root()) return;
    EXPECT_EQ(outcome.results["inducible"], true);
    const Json& ablation = outcome.results["ablation"];
    EXPECT_EQ(ablation["inducible"], false);
    EXPECT_EQ(ablation["lesions"].size(), 1);
    EXPECT_NEAR(ablation["volume"].get<double>(), 5, 0.5);  // the length within 2.5 mm of a point
}

TEST_P(CardiacPacing, TheRingsWaveComesRoundOnTime) {
    VIVACE_NEEDS_SHARED();
    const Prepared plain(ring + "time.end = 1", context());
    const Vec3 node = plain.tissue().mesh().points[288];
    const Wave wave(ring + fmt::format(R"(
        accuracy = "reference"
        time.end = 2030
        maps.activation = -20
        stimulus = [{{ nodes = "carp/ring_site.vtx", amplitude = 100, beats = 2, period = 600 }},
                    {{ nodes = "carp/ring_site.vtx", amplitude = 100, start = 930 }}]
        probe = [{{ name = "opposite", at = [{}, {}, {}] }}])",
                                       node[0], node[1], node[2]),
                    context());
    const std::vector<double> times = wave.probes().beats(0).activation;
    for (const auto& [beat, time] : {std::pair{2, 210.1}, {3, 642.3}, {4, 1095.2}})
        EXPECT_NEAR(times.at(beat) - 930, time, 0.005 * time);
}

TEST_P(CardiacPacing, NoResultDependsOnGroupsOrDevice) {
    const std::string keys = R"(
        mesh = { box = 12, spacing = 0.25 }
        ecg.electrodes.far = [20, 5, 0]
        site = [{ name = "end", at = [0, 0, 0] }]
        protocol.premature = { beats = 2, longest = 400, shortest = 200, step = 40 }
        protocol.together = )";
    Study alone(keys + "1", plain_context());
    Study grouped(keys + "4", context());
    EXPECT_THAT(alone.verdicts(), testing::MatchesRegex("ccc-cccc+-"));  // an early beat is shorter
    EXPECT_EQ(grouped.verdicts(), alone.verdicts());
    EXPECT_EQ(grouped.trials().at(5).intervals, (std::vector{320.0, 360.0}));
    EXPECT_EQ(state_hash(grouped.job, test::world(), device()), state_hash(alone.job, serial(), Device::cpu()));
}

TEST_P(CardiacPacing, SlowTheGeneratedHeartNeedsItsChannelAtEitherAccuracy) {
    if (!device().is_gpu()) GTEST_SKIP() << "would take hours on a few cores";
    const auto verdicts = [&](const std::string& heart, const std::string& accuracy) {
        return Study(fmt::format(R"(
            accuracy = "{}"
            mesh = {{ heart = {{ {} }}, spacing = 1.25 }}
            time.step = 0.04
            protocol.premature = {{ beats = 1, longest = 370, shortest = 310, step = 15 }}
            site = [{{ standard = "apex", radius = 2 }}])",
                                 accuracy, heart),
                     context())
            .verdicts();
    };
    for (const std::string heart : {"", "scar = false"}) {
        const std::string fast = verdicts(heart, "fast");
        EXPECT_EQ(fast.back(), heart.empty() ? 'I' : '-') << fast;
        EXPECT_EQ(verdicts(heart, "reference"), fast);
    }
}

TEST_P(CardiacPacing, SlowTheExamplesSpiralPersists) {
    std::string keys = read_file("examples/cardiac/spiral/case.toml");
    keys.erase(0, keys.find("[mesh]"));
    keys.replace(keys.find("800 ms"), 6, "3 s");
    const Wave wave(keys, context());
    EXPECT_GT(wave.probes().beats(0).activation.size(), 10);
    EXPECT_GT(wave.probes().beats(0).activation.back(), 2600);
}

VIVACE_ON_EVERY_BACKEND(CardiacPacing);

TEST(CardiacScan, ResumesFromAnyPause) {
    VIVACE_NEEDS_SHARED();
    Log log;
    const Context context{Device::cpu(), serial(), log};
    Study study(ring_study("protocol.watch = 1400\nprotocol.premature = { longest = 360, shortest = 330 "
                           "}\necg.electrodes.a = [50, 0, 0]"),
                context);
    const DiffusionOperator diffusion = study.setup().substrate.diffusion(context);
    const Branch rest(diffusion, study.setup().problem(diffusion.rows(), context), context);
    const Observers observers = study.setup().substrate.observers(diffusion.rows(), context);
    struct Held : Stateful, IntervalScan {
        using IntervalScan::IntervalScan;
        void state(Archive& archive) override { list(archive, true); }
    };
    auto scan = std::make_unique<Held>(study.setup(), 0, rest, observers, 3);
    for (int pause = 0; !scan->record.finished; ++pause) {
        scan->advance();
        if (pause % 7 != 0) continue;
        auto resumed = std::make_unique<Held>(study.setup(), 0, rest, observers, 1 + pause % 4);
        resumed->record = record_from(to_json(scan->record));
        Snapshot(*scan).restore(*resumed);
        scan = std::move(resumed);
    }
    EXPECT_EQ(study.verdicts(), "ccI");
    EXPECT_EQ(to_json(scan->record), to_json(study.job.round().scans()[0].record));
}

}  // namespace
}  // namespace vivace::cardiac
