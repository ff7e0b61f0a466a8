#include "vivace/core/resources.hpp"

#include "vivace/core/error.hpp"

namespace vivace {

std::string_view resource(std::string_view name) {
    for (const Resource& candidate : resources()) {
        if (candidate.name == name) return candidate.content;
    }
    throw SystemError("this build lacks the resource {}.", name);
}

}  // namespace vivace
