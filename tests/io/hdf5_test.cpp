#include "vivace/io/hdf5/hdf5.hpp"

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

}  // namespace
}  // namespace vivace::test
