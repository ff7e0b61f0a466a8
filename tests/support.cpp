#include "support.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/launch.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

const Launch* launch = nullptr;

/// The filter that takes the quick tests whose source lies in a folder of tests/.
std::string filter_for(const std::string& folder) {
    std::string filter;
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    for (int i = 0; i < all.total_test_suite_count(); ++i) {
        const testing::TestSuite& suite = *all.GetTestSuite(i);
        if (std::string_view(suite.GetTestInfo(0)->file()).find("tests/" + folder + "/") != std::string_view::npos)
            filter += std::string(suite.name()) + ".*:";
    }
    if (filter.empty()) throw InputError("tests/{} has no tests.", folder);
    return filter + "-*Slow*";
}

}  // namespace

const Communicator& world() { return launch->world(); }

void BackendTest::SetUp() {
    if (GetParam() == "cuda" && cuda::count() == 0) {
        ASSERT_EQ(std::getenv("VIVACE_REQUIRE_GPU"), nullptr) << cuda::why_absent();
        GTEST_SKIP() << cuda::why_absent();
    }
    device_ = Device::open(GetParam(), std::min(default_threads(launch->ranks_on_host()), 4), launch->rank_on_host());
}

Scratch::Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "vivace-test-XXXXXX";
    if (world().is_root() && mkdtemp(name.data()) == nullptr) throw SystemError("cannot make {}.", name);
    path_ = all_gather_text(world(), name)[0];
}

Scratch::~Scratch() {
    all_gather(world(), 0);  // until every rank has done with it
    if (world().is_root()) std::filesystem::remove_all(path_);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view bytes) const {
    all_gather(world(), 0);
    on_root(world(), [&] { write_file(path_ / name, bytes); });
    return path_ / name;
}

std::filesystem::path shared_folder() {
    const char* given = std::getenv("VIVACE_SHARED");
    return std::filesystem::absolute(given != nullptr ? given : "../shared");
}

}  // namespace vivace::test

/// Beside GoogleTest's flags it takes a folder of tests/, such as models/tumor, and then runs only its tests.
int main(int argc, char** argv) {
    const vivace::Launch launch;
    vivace::test::launch = &launch;
    testing::InitGoogleMock(&argc, argv);
    if (argc > 1) testing::GTEST_FLAG(filter) = vivace::test::filter_for(argv[1]);
    return RUN_ALL_TESTS();
}
