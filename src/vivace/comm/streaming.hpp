#pragma once

// What is too large for one rank passes through the root in pieces.

#include <exception>
#include <utility>

#include "vivace/comm/collectives.hpp"

namespace vivace {

/// Runs `work(ask)` on the root. Each `ask(request)` has all ranks compute the list `answer(request)`, which may be
/// collective, and returns these in rank order. If the work fails, all ranks throw its error.
template <class Request, class Answer, class Work>
void on_root_asking(const Communicator& ranks, const Answer& answer, const Work& work) {
    struct Call {
        Request request{};
        bool is_made = false;
    };
    const auto reply = [&](const Request& request) {
        const auto own = answer(request);
        std::vector<std::span<const typename decltype(own)::value_type>> outgoing(ranks.size());
        outgoing[0] = own;
        return all_to_all(ranks, outgoing);
    };
    std::exception_ptr failure;
    if (ranks.is_root()) {
        bool asking = false;
        try {
            work([&](const Request& request) {
                asking = true;
                auto replies = reply(all_gather(ranks, Call{request, true})[0].request);
                asking = false;
                return replies;
            });
        } catch (...) {
            if (asking) throw;  // the others are in mid-answer, and cannot be told
            failure = std::current_exception();
        }
        all_gather(ranks, Call{});
    } else {
        for (Call call; (call = all_gather(ranks, Call{})[0]).is_made;) reply(call.request);
    }
    fail_together(ranks, [&] {
        if (failure) std::rethrow_exception(failure);
    });
}

/// Runs `work(next)` on the root. Each rank has rows of `width` items, in order of `key(row)`. `next()` returns the
/// rows that follow, about `most` and in no order among themselves, or none at the end.
template <class T, class Key, class Work>
void on_root_merging(const Communicator& ranks, const std::vector<T>& own, std::size_t width, const Key& key,
                     const Work& work, std::size_t most = 1 << 17) {
    struct Limit {
        decltype(key(0)) last{};
        bool binds = false;
    };
    const std::size_t rows = own.size() / width;
    const std::size_t share = most / ranks.size() + 1;
    std::size_t sent = 0;
    const auto answer = [&](int /*request*/) {
        std::size_t end = std::min(sent + share, rows);
        for (const Limit& limit : all_gather(ranks, end < rows ? Limit{key(end - 1), true} : Limit{})) {
            while (limit.binds && end > sent && limit.last < key(end - 1)) --end;
        }
        const std::size_t first = std::exchange(sent, end);
        return std::vector(own.data() + first * width, own.data() + end * width);
    };
    on_root_asking<int>(ranks, answer, [&](const auto& ask) { work([&] { return detail::joined(ask(0)); }); });
}

}  // namespace vivace
