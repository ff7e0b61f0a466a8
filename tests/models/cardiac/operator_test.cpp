#include <numbers>
#include <numeric>
#include <random>

#include "models/cardiac/fixture.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/operator/power_iteration.hpp"
#include "vivace/models/cardiac/operator/stability.hpp"

namespace vivace::cardiac {
namespace {

using Vector = std::vector<double>;
using std::numbers::pi;

/// The operator on a unit cube with oblique fibers, D = 1 along them and 1/7.6 across. With a seed they are random.
class Cube {
public:
    Cube(int cells, Scheme scheme, double jitter = 0, std::optional<unsigned> seed = {})
        : tissue(make_tissue(cells, scheme, jitter, seed)),
          rows(assemble(tissue, diffusivities, partition(tissue, serial()).owned, {}, Device::cpu())) {}

    /// (A x)/m
    Vector apply(const Vector& x) const {
        Vector y(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            for (const auto& [j, value] : rows[i]) y[i] += value * (x[j] - x[i]);
            y[i] /= tissue.mass()[i];
        }
        return y;
    }
    double inner(const Vector& a, const Vector& b) const {
        double sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i) sum += tissue.mass()[i] * a[i] * b[i];
        return sum;
    }

    /// The eigenvalue of A/m, other than 0, that lies farthest from -shift.
    double extreme_eigenvalue(double shift) const {
        std::mt19937 generator(1);
        Vector x(rows.size());
        for (double& value : x) value = static_cast<double>(generator() % 1000);
        for (int round = 0; round < 20000; ++round) {
            const Vector y = apply(x);
            const double mean = inner(x, Vector(x.size(), 1));
            const double scale = 1 / std::sqrt(inner(x, x));
            for (std::size_t i = 0; i < x.size(); ++i) x[i] = scale * (y[i] + shift * (x[i] - mean));
        }
        return inner(x, apply(x)) / inner(x, x);
    }

    /// The error in u = (sin(pi x) sin(pi y) sin(pi z))^2, found from u - 0.05 div(D grad u) = b.
    double manufactured_error() const {
        const Tensor d = tissue.diffusivity(0, diffusivities);
        Vector exact;
        Vector b;
        for (const Vec3& at : tissue.positions()) {
            const auto derivative = [&](int first, int second) {
                double product = 1;
                for (int axis = 0; axis < 3; ++axis) {
                    const double angle = 2 * pi * at[axis];
                    product *= std::array{(1 - std::cos(angle)) / 2, pi * std::sin(angle),
                                          2 * pi * pi * std::cos(angle)}[int{axis == first} + int{axis == second}];
                }
                return product;
            };
            b.push_back(exact.emplace_back(derivative(-1, -1)));
            for (int k = 0; k < 9; ++k) b.back() -= 0.05 * d[k / 3][k % 3] * derivative(k / 3, k % 3);
        }
        Vector u = exact;
        for (double largest = 1; largest > 1e-9;) {  // Gauss-Seidel
            largest = 0;
            for (std::size_t i = 0; i < u.size(); ++i) {
                double residual = (b[i] - u[i]) * tissue.mass()[i];
                double diagonal = tissue.mass()[i];
                for (const auto& [j, value] : rows[i]) {
                    residual += 0.05 * value * (u[j] - u[i]);
                    diagonal += 0.05 * value;
                }
                u[i] += 1.5 * residual / diagonal;
                largest = std::max(largest, std::abs(residual / diagonal));
            }
        }
        for (std::size_t i = 0; i < u.size(); ++i) u[i] -= exact[i];
        return std::sqrt(inner(u, u));
    }

    Diffusivities diffusivities{Vec3{{1, 1 / 7.6, 1 / 7.6}}};
    Discretization tissue;
    SparseMatrix rows;

private:
    static Discretization make_tissue(int cells, Scheme scheme, double jitter, std::optional<unsigned> seed) {
        Mesh mesh = generate_box({1, 1, 1}, 1.0 / cells);
        std::mt19937 generator(seed.value_or(2));
        std::uniform_real_distribution<double> shift(-jitter / cells, jitter / cells);
        for (Vec3& point : mesh.points) {
            for (double& x : point) x += x > 1e-9 && x < 1 - 1e-9 ? shift(generator) : 0;
        }
        std::normal_distribution<float> normal;
        while (seed && mesh.fibers.size() < mesh.elements())
            mesh.fibers.push_back({{normal(generator), normal(generator), normal(generator)}});
        const Document none("", "none.toml");
        Problems problems(none);
        return {std::make_shared<Mesh>(std::move(mesh)),
                {.scheme = scheme, .fiber = seed ? std::nullopt : std::optional(Vec3{{1, 2, 3}})},
                Device::cpu(),
                problems};
    }
};

TEST(CardiacOperator, ConvergesAtSecondOrder) {
    for (const auto& [cells, volumes, elements] :
         {std::tuple{5, 1.114e-2, 3.998e-2}, {10, 2.490e-3, 8.964e-3}, {20, 5.971e-4, 2.147e-3}}) {
        EXPECT_NEAR(Cube(cells, Scheme::fv).manufactured_error(), volumes, 0.01 * volumes);
        EXPECT_NEAR(Cube(cells, Scheme::fem).manufactured_error(), elements, 0.01 * elements);
    }
    for (const Scheme scheme : {Scheme::fv, Scheme::fem}) {
        EXPECT_GT(std::log2(Cube(6, scheme, 0.15).manufactured_error() / Cube(12, scheme, 0.15).manufactured_error()),
                  1.8);
    }
}

TEST(CardiacOperator, HasTheKnownSpectrum) {
    for (const auto& [scheme, trace, radius, slowest] :
         {std::tuple{Scheme::fv, -51614.11, 301.4512, -1.349104}, {Scheme::fem, -3219.008, 53.02981, -1.297644}}) {
        const Cube cube(4, scheme);
        double diagonal = 0;
        for (std::size_t i = 0; i < cube.rows.size(); ++i) {
            for (const SparseMatrix::Entry& entry : cube.rows[i]) diagonal -= entry.value / cube.tissue.mass()[i];
        }
        EXPECT_NEAR(diagonal, trace, -1e-5 * trace);
        EXPECT_NEAR(-cube.extreme_eigenvalue(0), radius, 1e-5 * radius);
        EXPECT_NEAR(cube.extreme_eigenvalue(radius), slowest, -1e-5 * slowest);
    }
}

TEST(CardiacOperator, ConservesChargeAndIsExactForLinearFields) {
    const Cube cube(6, Scheme::fv, 0.2);
    const Discretization& tissue = cube.tissue;
    Vector linear;
    for (const Vec3& at : tissue.positions()) linear.push_back(dot(at, {{3, -1, 2}}));
    const Vector rate = cube.apply(linear);
    EXPECT_NEAR(cube.inner(rate, Vector(rate.size(), 1)), 0, 1e-12);
    const auto inside = [&](std::int32_t element) {
        return element >= 0 && std::ranges::min(tissue.across(element)) >= 0;
    };
    int deep = 0;
    for (std::size_t i = 0; i < rate.size(); ++i) {
        EXPECT_LE(cube.rows[i].size(), 16);
        if (!std::ranges::all_of(tissue.across(tissue.ids()[i]), inside)) continue;
        EXPECT_NEAR(rate[i], 0, 1e-9);
        ++deep;
    }
    EXPECT_GT(deep, 400);
}

/// The check takes its steps with momentum. Whatever it lets pass must also pass in plain steps, and what only far
/// more of those bring out must be as slow as the manual says.
TEST(CardiacOperator, NoModeGrowsOnRandomBadMeshes) {
    Log log;
    const Context context{Device::cpu(), serial(), log};
    int repaired = 0;
    constexpr int trials = 24;
    for (int trial = 0; trial < trials; ++trial) {
        Cube cube(5, Scheme::fv, 0.25 + 0.01 * trial, trial);
        const double across = 1.0 / (25 << trial % 4);
        const Diffusivities diffusivities{Vec3{{1, across, across}}};
        const DiffusionOperator stable =
            make_stable_operator(cube.tissue, diffusivities, {.diffusion_substeps = {}, .capacity_floor = 0.01}, 1e-3,
                                 Precision::full, context);
        repaired += int{stable.safeguards.repair_rounds > 0};
        PowerIteration<double> plain(
            std::get<1>(stable.matrix), [&](std::int32_t unknown) { return cube.tissue.user_ids()[unknown]; },
            [&](std::int32_t unknown) { return cube.tissue.mass()[unknown]; }, context);
        for (int round = 0; round < 40; ++round) plain.round(100, 1);
        EXPECT_LT(plain.growth(), 1.001) << trial;
        for (int round = 0; round < 160; ++round) plain.round(100, 1);
        EXPECT_LT(plain.growth(), 1.05) << trial;
    }
    EXPECT_GT(repaired, 2);
    EXPECT_LT(repaired, trials - 2);
}

using CardiacDiffusion = test::BackendTest;

TEST_P(CardiacDiffusion, ScatteredColumnsFallBackToWholeIndices) {
    constexpr std::int32_t size = 300'001;
    Partition split;
    for (std::int32_t i = 0; i < size; ++i) {
        split.owner.push_back(i / 1000 % test::world().size());
        if (split.owner.back() == test::world().rank()) split.owned.push_back(i);
    }
    const auto other = [](std::int64_t i) {
        return static_cast<std::int32_t>((i < size / 2 ? i + 1 : i * 7919) % size);
    };
    const SparseMatrix rows =
        coupling_rows(device(), split.owned, [&](std::int32_t i, SparseMatrix::Builder& row) { row.add(other(i), 1); });
    Diffusion<float> diffusion(std::make_shared<DiffusionMatrix<float>>(rows, Vector(rows.size(), 1), split, context()),
                               context());
    Buffer<float> field = diffusion.make_field();
    Buffer<float> scratch = diffusion.make_field();
    field.upload(std::vector<float>(diffusion.rows().unknowns.begin(), diffusion.rows().unknowns.end()));
    diffusion.step(field, scratch, 2);
    std::vector<float> expected;
    for (const std::int32_t i : diffusion.rows().unknowns) expected.push_back(static_cast<float>(other(other(i))));
    EXPECT_TRUE(field.download(0, rows.size()) == expected);
}

TEST_P(CardiacDiffusion, AGrowingModeIsRepaired) {
    VIVACE_NEEDS_SHARED();
    const Wave wave(R"(
        mesh = { file = "meshes/heart_decimation.vtu", unit = "mm", fiber = [0, 1, 0] }
        time.end = 30
        stimulus = [{ box = { min = [0, 0, 0], max = [9, 9, 0.8] }, amplitude = 50 }])",
                    context());
    EXPECT_GT(wave.safeguards().repair_rounds, 0);
    EXPECT_LT(wave.safeguards().repaired_share, 0.05);
    EXPECT_LT(wave.safeguards().added_capacity, 0.01);
    EXPECT_LT(wave.moments().extent.high, 60);
    EXPECT_GT(wave.moments().flagged.value(), 0.99);
}

VIVACE_ON_EVERY_BACKEND(CardiacDiffusion);

TEST(CardiacMeshes, TheVentricleIsWatertightWithItsVolumeAndFibers) {
    Log log;
    const Prepared ventricle("mesh = { ventricle = {}, spacing = 0.7 }\ntime.end = 1", {Device::cpu(), serial(), log});
    const Mesh& mesh = ventricle.tissue().mesh();
    const auto below_base = [](double radius, double height) {
        return pi * radius * radius * (2 * height / 3 + 5 - 125 / (3 * height * height));
    };
    const Vector& mass = ventricle.tissue().mass();
    EXPECT_NEAR(std::reduce(mass.begin(), mass.end()), below_base(10, 20) - below_base(7, 17), 10);
    std::size_t open_faces = 0;
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        open_faces += std::ranges::count(ventricle.tissue().across(e), -1);
        if (std::abs(mesh.centroid(e)[2]) > 1 || mesh.tags[e] == 2) continue;
        ASSERT_GT(mesh.fibers[e][2] * (mesh.tags[e] == 1 ? 1 : -1),
                  0.5);  // a right-handed helix inside, left-handed outside
    }
    std::size_t labeled = 0;
    for (const auto& [tag, surface] : mesh.surfaces) labeled += surface.triangles.size() / 3;
    EXPECT_EQ(open_faces, labeled);
}

}  // namespace
}  // namespace vivace::cardiac
