#include <numbers>

#include "models/cardiac/fixture.hpp"
#include "vivace/models/cardiac/mesh/segments.hpp"
#include "vivace/models/cardiac/observe/ecg_intervals.hpp"

namespace vivace::cardiac {
namespace {

class CardiacAnatomy : public testing::Test {
protected:
    Log log;
    Context context{Device::cpu(), serial(), log};
};

Vec3 unit_of(const Mesh::Direction& d) { return normalized({{d[0], d[1], d[2]}}); }

TEST_F(CardiacAnatomy, FibersByRuleMatchADirectSolve) {
    VIVACE_NEEDS_SHARED();
    const auto bare =
        std::make_shared<Mesh>(read_mesh(test::shared_folder() / "data/cardiac/meshes/lv_v22_ascii.msh").mesh);
    const Mesh known = read_mesh(test::shared_folder() / "data/cardiac/carp/lv.pts").mesh;
    const Document document("", "case.toml");
    Problems problems(document);
    AnatomyKeys keys;
    keys.endo = {30, {}};
    keys.epi = {40, {}};
    keys.base = {10, {}};
    const Anatomy anatomy = find_anatomy(*bare, keys, "a test", problems).value();
    FiberRule rule;
    rule.settle(anatomy);
    const Laplace laplace(bare, context.device, problems);
    const WallCoordinates wall = wall_coordinates(laplace, anatomy);
    const Mesh mesh = with_fibers(laplace, anatomy, wall, rule, context.device);
    double volume = 0, depth = 0, steepness = 0;
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        ASSERT_GT(std::abs(dot(unit_of(mesh.fibers[e]), unit_of(known.fibers[e]))), 0.9999) << e;
        ASSERT_GT(std::abs(dot(unit_of(mesh.sheets[e]), unit_of(known.sheets[e]))), 0.9999) << e;
        volume += mesh.measure(e);
        steepness += mesh.measure(e) * std::abs(mesh.fibers[e][2]);
        for (const std::int32_t node : mesh.element(e)) depth += mesh.measure(e) * wall.depth[node] / 4;
    }
    EXPECT_NEAR(depth / volume, 0.5702, 1e-4);
    EXPECT_NEAR(steepness / volume, 0.4640, 1e-4);
}

const std::string small_heart =
    "mesh = { heart = {}, spacing = 1.5 }\ntime.end = 1\nregion = [{ tag = 3, conducts = false }, { layers = [0.3, "
    "0.7] }]";

TEST_F(CardiacAnatomy, FibersTurnThroughEachWallOfTwoVentricles) {
    const Prepared heart(small_heart, context);
    const Mesh& mesh = heart.tissue().mesh();
    // Where the x axis crosses them, the walls lie across it. The angle is seen from that side's outside.
    const auto helix_at = [&](double x) {
        std::size_t e = 0;
        for (std::size_t other = 0; other < mesh.elements(); ++other) {
            if (norm(mesh.centroid(other) - Vec3{{x, 0, -2}}) < norm(mesh.centroid(e) - Vec3{{x, 0, -2}})) e = other;
        }
        EXPECT_LT(std::abs(mesh.fibers[e][0]), 0.25) << x;
        return std::atan(mesh.fibers[e][2] / (std::copysign(1, x) * mesh.fibers[e][1])) * 180 / std::numbers::pi;
    };
    EXPECT_NEAR(helix_at(17), 35, 12);    // the left free wall, inside
    EXPECT_NEAR(helix_at(24), -45, 12);   // and outside
    EXPECT_NEAR(helix_at(-17), 35, 12);   // the septum's left side
    EXPECT_NEAR(helix_at(-24), -35, 12);  // and its right
    EXPECT_NEAR(helix_at(-38.5), 20, 22);
    EXPECT_NEAR(helix_at(-42), -30, 22);

    const MonodomainProblem problem = heart.setup().substrate.problem({}, context);
    for (const auto& [x, type] : {std::pair{17.0, WallLayer::endo}, {20.3, WallLayer::mid}, {24.0, WallLayer::epi}}) {
        const Vec3 point{{0, x, 0}};
        const auto nearest =
            std::ranges::min_element(heart.tissue().positions(), {}, [&](const Vec3& p) { return norm(p - point); });
        EXPECT_EQ(problem.classes[problem.cell_class[nearest - heart.tissue().positions().begin()]].cell.type, type)
            << x;
    }
}

TEST_F(CardiacAnatomy, StandardSitesLieWhereTheirNamesSay) {
    const Prepared heart(small_heart, context);
    const Anatomy& anatomy = heart.setup().substrate.anatomy().value();
    // The apex is at -z and the septum at -x, so the anterior wall is at -y.
    for (const auto& [name, place] : {std::pair<const char*, Vec3>{"apex", {{0, 0, -40}}},
                                      {"basal_anterior", {{0, -17, 0}}},
                                      {"mid_inferior", {{0, 15.6, -16}}},
                                      {"mid_anteroseptal", {{-13.5, -7.8, -16}}},
                                      {"apical_septal", {{-10.2, 0, -32}}}}) {
        EXPECT_LT(norm(standard_site(name, anatomy, heart.tissue()).value() - place), 3) << name;
    }
    EXPECT_LT(standard_site("right_outflow", anatomy, heart.tissue()).value()[1], -15);
    EXPECT_LT(standard_site("right_apex", anatomy, heart.tissue()).value()[2], -30);
    EXPECT_EQ(standard_site_names(true).size(), 19);
}

using CardiacEcg = test::BackendTest;

TEST_P(CardiacEcg, ALinearVoltageInABarHasItsFarPotential) {
    for (const auto& [scheme, expected] : {std::pair{"fem", -0.36848}, {"fv", -0.36152}}) {
        const Prepared bar(
            fmt::format("accuracy = 'reference'\nmesh = {{ box = [8, 1.5, 1.5], spacing = 0.25 }}\ntime.end = 1\n"
                        "region = [{{ diffusivity = 1 }}]\nnumerics = {{ scheme = '{}', growth_check = false }}",
                        scheme),
            context());
        const Discretization& part = bar.setup().substrate.tissue();
        const DiffusionOperator diffusion = bar.setup().substrate.diffusion(context());
        MonodomainProblem problem = bar.setup().substrate.problem(diffusion.rows(), context());
        problem.classes.resize(part.unknowns(), MonodomainProblem::Class(problem.classes[0]));
        for (std::size_t unknown = 0; unknown < part.unknowns(); ++unknown) {
            problem.classes[unknown].initial.voltage = part.positions()[unknown][0];
            problem.cell_class[unknown] = static_cast<std::uint16_t>(unknown);
        }
        const auto solver = make_monodomain(diffusion, problem, context());
        std::vector<Vec3> electrodes(11, {{-4, 0.75, 0.75}});  // more than one pass takes
        electrodes.back()[0] = 12;
        const std::vector<double> potentials =
            FarField(diffusion.rows(), part.positions(), context()).at(electrodes, *solver);
        EXPECT_NEAR(potentials.at(10), expected, 0.001 * -expected);
        EXPECT_NEAR(potentials[0], -expected, 0.001 * -expected);
    }
}

TEST_P(CardiacEcg, IntervalsMatchTheMaps) {
    const Wave wave(R"(
        mesh = { box = 30, spacing = 0.25 }
        time.end = 450
        stimulus = [{ ball = { center = [0, 0, 0], radius = 1.5 }, amplitude = 50, start = 10 }]
        ecg.electrodes = { ahead = [50, 0, 0], beside = [15, 20, 0] })",
                    context());
    const Series leads = wave.simulation.observers().ecg.value().leads(wave.simulation.recording());
    EXPECT_GT(leads.column("ahead").at(35), 0);  // a front that comes nearer
    const BeatTimes beat = wave.beat(0);
    if (!test::world().is_root()) return;
    const EcgIntervals intervals = measure_intervals(leads, 10);
    EXPECT_NEAR(intervals.qrs, std::ranges::max(beat.activation) - 10, 5);
    EXPECT_NEAR(intervals.qt, std::ranges::max(beat.repolarization) - 10, 10);
}

VIVACE_ON_EVERY_BACKEND(CardiacEcg);

}  // namespace
}  // namespace vivace::cardiac
