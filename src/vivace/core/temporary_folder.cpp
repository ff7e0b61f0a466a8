#include "vivace/core/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "vivace/core/error.hpp"

namespace vivace {

TemporaryFolder::TemporaryFolder(const std::string& prefix, const std::filesystem::path& parent) {
    std::string name = parent / (prefix + "-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
        throw SystemError("cannot write in {}: {}.", parent.string(), std::strerror(errno));
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace vivace
