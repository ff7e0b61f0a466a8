#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "vivace/core/error.hpp"
#include "vivace/engine/context/context.hpp"

namespace vivace::test {

/// The ranks that the test program was started on.
const Communicator& world();

/// A test that runs on each device, and again on three ranks under mpirun:
///
///     using Diffusion = BackendTest;
///     TEST_P(Diffusion, ConservesCharge) { ... context() ... }
///     VIVACE_ON_EVERY_BACKEND(Diffusion);
///
/// Without a GPU its CUDA run is skipped, or fails if VIVACE_REQUIRE_GPU is set.
class BackendTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;
    Device device() const { return device_; }
    Context context() { return {device_, world(), log_}; }
    /// The oracle for agreement: one thread of this rank's CPU.
    Context plain_context() { return {Device::cpu(), serial(), log_}; }

private:
    Device device_ = Device::cpu();
    Log log_;
};

#define VIVACE_ON_EVERY_BACKEND(Suite)                                        \
    INSTANTIATE_TEST_SUITE_P(Backends, Suite, testing::Values("cpu", "cuda"), \
                             [](const auto& backend) { return backend.param; })

/// A folder that is removed at the end of the test. All ranks make it together, and share it.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

/// The folder of real files and contract cases: $VIVACE_SHARED, or ../shared.
std::filesystem::path shared_folder();

/// Skips the test where that folder is absent; under CI that is a failure.
#define VIVACE_NEEDS_SHARED()                                                                      \
    if (!std::filesystem::exists(::vivace::test::shared_folder())) {                               \
        ASSERT_EQ(std::getenv("CI"), nullptr) << ::vivace::test::shared_folder() << " is missing"; \
        GTEST_SKIP() << "needs the sample files; set VIVACE_SHARED";                               \
    }

/// The message of the error that `action` throws, or "" if it throws none.
template <class Kind = InputError, class Action> std::string message_of(const Action& action) {
    try {
        action();
    } catch (const Kind& error) {
        return error.what();
    }
    return "";
}

}  // namespace vivace::test
