#include "vivace/io/hdf5/hdf5.hpp"

#include <random>

#include "support.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

class Hdf5 : public testing::Test {
protected:
    void SetUp() override {
        hdf5::File::create(path, [](hdf5::File& file) {
            file.write("group/table", std::array{1, 2, 3, 4, 5, 6}.data(), {3, 2});
            file.attach("group/table", "units", "µM");
            file.attach("group", "origin", std::vector{0.5, 2.0});
            file.add_array("promised", NumberType::of<double>(), {std::size_t{1} << 40});
        });
    }
    Scratch scratch;
    std::filesystem::path path = scratch / "a.h5";
};

TEST_F(Hdf5, ReadsBackWhatWasWritten) {
    const hdf5::File file(path);
    EXPECT_THAT(file.names_in("group"), testing::ElementsAre("table"));
    EXPECT_THAT(file.rows<int>("group/table", 1, 2), testing::ElementsAre(3, 4, 5, 6));
    EXPECT_EQ(file.attached_text("group/table", "units"), "µM");
    EXPECT_THAT(file.attached_numbers("group", "origin"), testing::ElementsAre(0.5, 2));
    EXPECT_FALSE(file.has("no/such/array"));
}

TEST_F(Hdf5, RefusesShapesThatWouldOverrunTheReader) {
    const hdf5::File file(path);
    EXPECT_THROW(file.read<double>("promised"), InputError);
    EXPECT_THROW(file.read<int>("group/table", 0, 3), InputError);
    EXPECT_THROW(file.rows<int>("group/table", 2, std::size_t{1} << 50), InputError);
    EXPECT_THROW(file.read<int>("group"), InputError);
}

TEST_F(Hdf5, WritesTheEarliestLayoutWithAnyLibrary) {
    EXPECT_EQ(read_file(path)[8], 0);  // the superblock's version follows the signature
}

/// Shapes whose last chunk is short, or whose rows are longer than a chunk, written and read in uneven parts.
TEST_F(Hdf5, LargeArraysAreCompressedAndReadInAnyParts) {
    std::mt19937 generator(1);
    for (const hdf5::Shape& shape : {hdf5::Shape{700'001}, {90'001, 3}, {3, 300'007}, {2, 5, 211, 307}}) {
        std::vector<float> values(hdf5::size_of(shape));
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 1009) / 8;
        const auto fill = [&](hdf5::File& file) {
            file.add_array("a", NumberType::of<float>(), shape);
            for (std::size_t done = 0, count = 0; done < values.size(); done += count) {
                count = std::min<std::size_t>(generator() % 200'000, values.size() - done);
                file.append("a", values.data() + done, count);
            }
        };
        hdf5::File::create(path, fill, Device::cpu(2));
        const std::string bytes = read_file(path);
        EXPECT_LT(bytes.size(), values.size());
        hdf5::File::create(path, fill);
        EXPECT_TRUE(read_file(path) == bytes);

        const hdf5::File file(path, Device::cpu(2));
        EXPECT_TRUE(file.read<float>("a") == values);
        const std::size_t row = values.size() / shape[0];
        for (int trial = 0; trial < 10; ++trial) {
            const std::size_t first = generator() % shape[0];
            const std::size_t count = generator() % (shape[0] - first + 1);
            const std::span<const float> expected = std::span(values).subspan(first * row, count * row);
            EXPECT_TRUE(std::ranges::equal(file.rows<float>("a", first, count), expected));
            EXPECT_TRUE(std::ranges::equal(file.rows<double>("a", first, count), expected));
        }
    }
}

}  // namespace
}  // namespace vivace::test
