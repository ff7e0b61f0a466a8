#pragma once

// Typed collective operations. T is trivially copyable.

#include <cstdint>
#include <functional>
#include <string>

#include "vivace/comm/communicator.hpp"

namespace vivace {

/// Every rank's value, in rank order.
template <class T> std::vector<T> all_gather(const Communicator& ranks, const T& own) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(ranks.size());
    ranks.all_gather(std::as_bytes(std::span(&own, 1)), std::as_writable_bytes(std::span(all)));
    return all;
}

/// The ranks' values merged with += in rank order, so that all get the same bits.
template <class T> T all_sum(const Communicator& ranks, const T& own) {
    T total{};
    for (const T& term : all_gather(ranks, own)) total += term;
    return total;
}

/// Sends `outgoing[r]` to each rank r, and returns what each sent to this one.
template <class T>
std::vector<std::vector<T>> all_to_all(const Communicator& ranks, const std::vector<std::span<const T>>& outgoing) {
    std::vector<Communicator::Send> sends(ranks.size());
    std::vector<Communicator::Receive> receives(ranks.size());
    std::vector<std::uint64_t> counts_out(ranks.size());
    std::vector<std::uint64_t> counts_in(ranks.size());
    for (int r = 0; r < ranks.size(); ++r) {
        counts_out[r] = outgoing[r].size();
        sends[r] = {r, std::as_bytes(std::span(&counts_out[r], 1))};
        receives[r] = {r, std::as_writable_bytes(std::span(&counts_in[r], 1))};
    }
    ranks.post(sends, receives)->wait();
    std::vector<std::vector<T>> incoming(ranks.size());
    for (int r = 0; r < ranks.size(); ++r) {
        incoming[r].resize(counts_in[r]);
        sends[r].bytes = std::as_bytes(outgoing[r]);
        receives[r].bytes = std::as_writable_bytes(std::span(incoming[r]));
    }
    ranks.post(sends, receives)->wait();
    return incoming;
}

namespace detail {
template <class T> std::vector<T> joined(std::vector<std::vector<T>> parts) {
    for (std::size_t r = 1; r < parts.size(); ++r) parts[0].insert(parts[0].end(), parts[r].begin(), parts[r].end());
    return std::move(parts[0]);
}
}  // namespace detail

/// The ranks' lists end to end, on every rank.
template <class T> std::vector<T> all_join(const Communicator& ranks, const std::vector<T>& own) {
    return detail::joined(all_to_all(ranks, std::vector<std::span<const T>>(ranks.size(), own)));
}

/// The ranks' lists end to end on the root, and nothing elsewhere.
template <class T> std::vector<T> join_on_root(const Communicator& ranks, const std::vector<T>& own) {
    std::vector<std::span<const T>> outgoing(ranks.size());
    outgoing[0] = own;
    return detail::joined(all_to_all(ranks, outgoing));
}

/// The root's list, on every rank.
template <class T> std::vector<T> broadcast(const Communicator& ranks, const std::vector<T>& values) {
    return ranks.is_root() ? all_join(ranks, values) : all_join(ranks, std::vector<T>());
}

/// Every rank's text, in rank order.
std::vector<std::string> all_gather_text(const Communicator& ranks, const std::string& own);

/// Runs work that makes no collective call, and may fail on some ranks only. All then throw the first one's error.
void fail_together(const Communicator& ranks, const std::function<void()>& work);

/// Runs such work on the root alone, while the others wait.
void on_root(const Communicator& ranks, const std::function<void()>& work);

}  // namespace vivace
