#include "support.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/launch.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/io/files.hpp"

namespace vivace::test {
namespace {

const Launch* launch = nullptr;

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

int main(int argc, char** argv) {
    const vivace::Launch launch;
    vivace::test::launch = &launch;
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
