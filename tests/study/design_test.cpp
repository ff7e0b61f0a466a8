#include <set>

#include "support.hpp"
#include "vivace/study/sweep/sensitivity.hpp"

namespace vivace::test {
namespace {

Design design_of(const std::string& text) {
    return read_design(Document(text, "study.toml"),
                       [](const FreeParameter& parameter) { return parameter.key == "n"; });
}

/// How many of the cells of a grid over two sides of the cube hold a point.
std::size_t cells_hit(const std::vector<CubePoint>& points, std::size_t across, int columns, int rows) {
    std::set<std::pair<int, int>> cells;
    for (const CubePoint& point : points) cells.emplace(point[across] * columns, point[0] * rows);
    return cells.size();
}

TEST(StudyDesign, SamplesFillEveryStratum) {
    for (std::size_t side = 0; side < 5; ++side) {
        EXPECT_EQ(cells_hit(latin_hypercube(37, 5, 2), side, 37, 1), 37);
        EXPECT_EQ(cells_hit(sobol_points(64, 5, 2), side, 64, 1), 64);
    }
    EXPECT_EQ(cells_hit(sobol_points(64, 5, 2), 1, 8, 8), 64);
    EXPECT_GT(cells_hit(latin_hypercube(64, 2, 2), 1, 8, 8), 32);  // 8 if its sides were not shuffled
    EXPECT_NE(sobol_points(4, 2, 1), sobol_points(4, 2, 2));
}

TEST(StudyDesign, CrossesListsWithASample) {
    const Design design = design_of(R"(sweep.a.b = [1, "x"]
        sample = { count = 3, n = [1, 3], t = { low = "1 h", high = "1 day", log = true } })");
    EXPECT_EQ(design.factors[0].key, "a.b");
    EXPECT_EQ(design.factors[0].values, (Json{1, 1, 1, "x", "x", "x"}));
    EXPECT_THAT(design.factors[1].values.get<std::vector<int>>(), testing::UnorderedElementsAre(1, 1, 2, 2, 3, 3));
    const Scale hours = scale_of(design.factors[2].values).value();
    EXPECT_EQ(hours.unit, "h");
    EXPECT_LT(std::ranges::min(hours.values), std::cbrt(24));
    EXPECT_GT(std::ranges::max(hours.values), 24 / std::cbrt(24));
}

TEST(StudyDesign, SensitivitiesAreSharesOfTheVariance) {
    const auto respond = [](const Design& design) {
        std::vector<double> response(design.runs());
        for (std::size_t run = 0; run < response.size(); ++run) {
            const double a = design.factors[0].values[run];
            const double b = design.factors[1].values[run];
            response[run] = 2 * a + b + a * b;
        }
        return sensitivity_of(design, response).value();
    };
    const Sensitivity grid = respond(design_of("sweep = { a = [-1, 1], b = [-1, 1] }"));
    EXPECT_NEAR(grid.shares[0], 4.0 / 6, 1e-12);
    EXPECT_NEAR(grid.shares[1], 1.0 / 6, 1e-12);
    EXPECT_NEAR(grid.unexplained, 1.0 / 6, 1e-12);
    // Uniform on [-1, 1], the three terms have the variances 4/3, 1/3 and 1/9.
    const Sensitivity sample =
        respond(design_of("sample = { method = 'sobol', count = 256, a = [-1, 1], b = [-1, 1] }"));
    EXPECT_NEAR(sample.shares[0], 12.0 / 16, 0.01);
    EXPECT_NEAR(sample.shares[1], 3.0 / 16, 0.01);
}

}  // namespace
}  // namespace vivace::test
