#include "vivace/comm/collectives.hpp"

#include "vivace/core/error.hpp"

namespace vivace {

std::vector<std::string> all_gather_text(const Communicator& ranks, const std::string& own) {
    std::vector<std::string> texts;
    for (const auto& letters : all_to_all(ranks, std::vector<std::span<const char>>(ranks.size(), own))) {
        texts.emplace_back(letters.begin(), letters.end());
    }
    return texts;
}

void fail_together(const Communicator& ranks, const std::function<void()>& work) {
    if (ranks.size() == 1) return work();
    Exit status = Exit::finished;
    std::string message;
    try {
        work();
    } catch (const std::exception& error) {
        const auto* ours = dynamic_cast<const Error*>(&error);
        status = ours != nullptr ? ours->status() : Exit::other;
        message = error.what();
    }
    const std::vector<Exit> statuses = all_gather(ranks, status);
    for (int r = 0; r < ranks.size(); ++r) {
        if (statuses[r] == Exit::finished) continue;
        const std::string first = all_gather_text(ranks, message)[r];
        if (statuses[r] == Exit::bad_input) throw InputError("{}", first);
        if (statuses[r] == Exit::numerical) throw NumericalError("{}", first);
        throw SystemError("{}", first);
    }
}

void on_root(const Communicator& ranks, const std::function<void()>& work) {
    fail_together(ranks, [&] {
        if (ranks.is_root()) work();
    });
}

}  // namespace vivace
