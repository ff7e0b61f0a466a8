// Random data, written in every dialect and read again. A failure names its seed.

#include <cmath>

#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "support.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::test {
namespace {

TEST(RoundTrips, MeshesInEveryFormat) {
    const Scratch scratch;
    for (int seed = 1; seed <= 5; ++seed) {
        const Mesh mesh = random_mesh(seed, seed * seed);
        for (int dialect = 0; const MeshSample& sample : mesh_samples(mesh)) {
            SCOPED_TRACE(fmt::format("seed {}, sample {}: {}", seed, dialect++, sample.format));
            const Mesh read = read_mesh_sample(sample.format, sample.bytes, scratch / ".").mesh;
            EXPECT_TRUE(read.points == mesh.points);
            EXPECT_EQ(read.connectivity, mesh.connectivity);
            EXPECT_EQ(read.tags, mesh.tags);
            EXPECT_EQ(read.fibers, sample.has_fibers ? mesh.fibers : std::vector<Mesh::Direction>());
        }
    }
}

TEST(RoundTrips, TextMeshesWithAnyLineEndAndAByteOrderMark) {
    const Scratch scratch;
    const Mesh mesh = random_mesh(1, 3);
    for (const MeshSample& sample : mesh_samples(mesh)) {
        if (sample.bytes.find('\0') != std::string::npos) continue;
        for (const char* line_end : {"\r\n", "\r", " \t\n\n"}) {
            const std::string text = replaced("\uFEFF" + replaced(sample.bytes, "\n", line_end), "\f", "\f\uFEFF");
            const Mesh read = read_mesh_sample(sample.format, text, scratch / ".").mesh;
            EXPECT_TRUE(read.points == mesh.points && read.connectivity == mesh.connectivity) << text;
        }
    }
}

TEST(RoundTrips, EventsOfEveryTypeAndByteOrder) {
    const Scratch scratch;
    for (int seed = 0; seed < 30; ++seed) {
        RandomStream random(seed, 0);
        const std::size_t events = 1 + random() % 40;
        std::vector channels(1 + random() % 12, std::vector<double>(events));
        for (std::vector<double>& values : channels)
            std::ranges::generate(values, [&] { return seed % 3 == 2 ? random.uniform() - 0.5 : random() % 65536; });
        const FcsDataSet data = read_fcs(scratch.write("a.fcs", fcs_sample(channels, "IFD"[seed % 3], seed % 2 == 1)));
        ASSERT_EQ(data.channels.size(), channels.size()) << seed;
        for (std::size_t n = 0; n < channels.size(); ++n) EXPECT_EQ(data.channels[n].values, channels[n]) << seed;
        EXPECT_THAT(data.warnings, testing::IsEmpty()) << seed;
    }
}

TEST(RoundTrips, ImagesOfEitherVersionAndByteOrder) {
    const Scratch scratch;
    for (int dialect = 0; dialect < 8; ++dialect) {
        const std::string bytes = nifti_sample(1 + dialect % 2, dialect / 2 % 2 == 1);
        const Image scan = read_nifti(scratch.write("a.nii", dialect < 4 ? bytes : deflated(bytes, true)));
        EXPECT_THAT(scan.values, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)) << dialect;
        EXPECT_TRUE(scan.placement.spacing() == (Vec3{{1, 2, 3}})) << dialect;
    }
}

/// Names that could pass for formulas, quotes or separators, over numbers of any size.
Series random_series(RandomStream& random) {
    constexpr std::array pieces{"=", "+", "-", "@", "\"", ",", ";", "|", " a", "'b", "\u00B5", "<i>"};
    Series series{{"time"}, std::vector<std::vector<double>>(2 + random() % 10)};
    for (std::size_t left = 1 + random() % 5; left > 0; --left)
        series.columns.push_back(fmt::format("{}{}z", pieces[random() % 8], pieces[random() % pieces.size()]));
    for (std::vector<double>& row : series.rows) {
        row.resize(series.columns.size());
        for (double& value : row) value = (random.uniform() - 0.5) * std::pow(10, 20 * random.uniform() - 10);
    }
    return series;
}

TEST(RoundTrips, OurOwnTablesInAnyLocale) {
    const Scratch scratch;
    for (int seed = 0; seed < 90; ++seed) {
        RandomStream random(seed, 0);
        const Series series = random_series(random);
        std::string text = to_csv(series);
        if (seed % 3 > 0) {
            const std::string separator = seed % 3 == 1 ? ";" : "\t";
            const std::string body = replaced(replaced(text.substr(text.find('\n')), ",", separator), ".", ",");
            text = "\uFEFFRun 3\n\n";
            for (const std::string& name : series.columns) text += csv_field(name) + separator;
            text = replaced(text.append(body), "\n", "\r\n");
        }
        SCOPED_TRACE(text);
        const TextTable table(scratch.write("a.csv", text));
        ASSERT_EQ(table.names(), series.columns);
        ASSERT_EQ(table.rows(), series.rows.size());
        for (std::size_t i = 0; i < table.rows() * table.columns(); ++i) {
            const double value = series.rows[i / table.columns()][i % table.columns()];
            EXPECT_NEAR(table.number(i / table.columns(), i % table.columns()), value, 1e-11 * std::abs(value));
        }
    }
}

}  // namespace
}  // namespace vivace::test
