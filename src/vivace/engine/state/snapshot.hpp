#pragma once

#include <map>

#include "vivace/engine/state/archive.hpp"

namespace vivace {

/// A copy of one rank's state in the host's memory, to go back to or to branch from.
class Snapshot {
public:
    explicit Snapshot(Stateful& subject);

    /// The subject must be spread over the ranks as the original was, though its rows may be in another order.
    void restore(Stateful& subject, Archive::Purpose purpose = Archive::Purpose::resume);

private:
    class Copier;
    std::map<std::string, std::vector<std::uint8_t>> entries_;
    std::map<std::string, std::vector<std::uint64_t>> ids_;
};

}  // namespace vivace
