#pragma once

// More loops on the host's threads, for set-up and output. No result depends on their number.

#include <exception>
#include <numeric>

#include "vivace/device/for_each.hpp"

namespace vivace {

/// Elements of light work that are worth a thread's while.
inline constexpr std::size_t light_grain = 4096;

/// Like parallel_for(), for a few long tasks that may throw. All of them run, and the first one's error is thrown.
template <class Task> void parallel_tasks(Device device, std::size_t count, const Task& task) {
    std::vector<std::exception_ptr> errors(count);
    parallel_for(device, count, [&](std::size_t i) {
        try {
            task(i);
        } catch (...) {
            errors[i] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors) {
        if (error) std::rethrow_exception(error);
    }
}

/// `value(i)` for each i below `count`.
template <class Value> auto tabulate(Device device, std::size_t count, const Value& value) {
    std::vector<std::decay_t<std::invoke_result_t<Value, std::size_t>>> values(count);
    parallel_for(
        device, count, [to = values.data(), &value](std::size_t i) { to[i] = value(i); }, light_grain);
    return values;
}

/// All that `find(i, list)` appends for each i below `count`, in that order.
template <class T, class Find> std::vector<T> collect(Device device, std::size_t count, const Find& find) {
    std::vector<std::vector<T>> parts(std::min<std::size_t>(count, 256));
    const auto fill = [&](std::size_t part) {
        std::vector<T> own;
        for (std::size_t i = count * part / parts.size(), end = count * (part + 1) / parts.size(); i < end; ++i)
            find(i, own);
        parts[part] = std::move(own);
    };
    parallel_for(device, parts.size(), fill);
    std::vector<std::size_t> starts{0};
    for (const std::vector<T>& part : parts) starts.push_back(starts.back() + part.size());
    std::vector<T> all(starts.back());
    parallel_for(device, parts.size(), [&](std::size_t i) { std::ranges::copy(parts[i], all.data() + starts[i]); });
    return all;
}

/// Those below `count` that pass the test, in ascending order.
template <class Test> std::vector<std::int32_t> indices_where(Device device, std::size_t count, const Test& test) {
    return collect<std::int32_t>(device, count, [&](std::size_t i, std::vector<std::int32_t>& found) {
        if (test(i)) found.push_back(static_cast<std::int32_t>(i));
    });
}

}  // namespace vivace
