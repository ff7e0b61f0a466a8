#pragma once

#include <filesystem>
#include <string>

namespace vivace {

/// A new folder that only this user can enter. It goes, with all that it holds, when this does.
class TemporaryFolder {
public:
    /// Its name starts with `prefix`. Throws SystemError.
    explicit TemporaryFolder(const std::string& prefix,
                             const std::filesystem::path& parent = std::filesystem::temp_directory_path());
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace vivace
