#include "vivace/numerics/sparse/smoothed_aggregation.hpp"

#include <numeric>

#include "vivace/numerics/sparse/groups.hpp"

namespace vivace {
namespace {

std::vector<double> jacobi_steps(const SparseMatrix& matrix, Device device) {
    std::vector<double> steps(matrix.size());
    const auto find = [&](std::size_t row) {
        double sum = 0;
        for (const SparseMatrix::Entry& entry : matrix[row]) sum += std::abs(entry.value);
        steps[row] = sum > 0 ? (4.0 / 3) / sum : 0;
    };
    parallel_for(device, steps.size(), find, 4096);
    return steps;
}

struct Aggregates {
    std::vector<std::int32_t> of_row;  ///< -1 for a row that the smoother solves alone
    std::int32_t count = 0;
};

/// A row whose strong neighbors are all free makes an aggregate with them. The rest join that of their strongest.
/// The first is done in blocks of rows, each by itself, so that threads can share it.
Aggregates aggregate(const SparseMatrix& matrix, const std::vector<double>& steps, Device device) {
    constexpr double weakest = 0.02;  // of the couplings in S^(1/2) A S^(1/2)
    const auto strength = [&](std::size_t row, const SparseMatrix::Entry& entry) {
        if (static_cast<std::size_t>(entry.column) == row) return 0.0;
        const double squared = square(entry.value) * steps[row] * steps[entry.column];
        return squared > square(weakest) ? squared : 0;
    };
    constexpr std::size_t block_rows = 1 << 16;
    std::vector<std::int32_t> roots(matrix.size(), -1);
    std::vector<std::int32_t> counts((matrix.size() + block_rows - 1) / block_rows + 1);
    parallel_for(device, counts.size() - 1, [&](std::size_t block) {
        std::int32_t count = 0;
        for (std::size_t row = block * block_rows; row < std::min(matrix.size(), (block + 1) * block_rows); ++row) {
            const auto is_strong = [&](const SparseMatrix::Entry& entry) { return strength(row, entry) > 0; };
            const auto is_here = [&](const SparseMatrix::Entry& entry) { return entry.column / block_rows == block; };
            const auto joins = [&](const SparseMatrix::Entry& entry) { return is_here(entry) && is_strong(entry); };
            const auto is_taken = [&](const SparseMatrix::Entry& entry) {
                return is_here(entry) && roots[entry.column] >= 0 && is_strong(entry);
            };
            if (roots[row] >= 0 || std::ranges::any_of(matrix[row], is_taken) ||
                std::ranges::none_of(matrix[row], joins))
                continue;
            for (const SparseMatrix::Entry& entry : matrix[row]) {
                if (joins(entry)) roots[entry.column] = count;
            }
            roots[row] = count++;
        }
        counts[block] = count;
    });
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
    const auto aggregate_of = [&](std::size_t row) {
        const auto number = [&](std::size_t member) { return counts[member / block_rows] + roots[member]; };
        if (roots[row] >= 0) return number(row);
        std::int32_t found = -1;
        double strongest = 0;
        for (const SparseMatrix::Entry& entry : matrix[row]) {
            if (roots[entry.column] < 0 || strength(row, entry) <= strongest) continue;
            strongest = strength(row, entry);
            found = number(entry.column);
        }
        return found;
    };
    return {.of_row = tabulate(device, matrix.size(), aggregate_of), .count = counts.back()};
}

SparseMatrix smoothed_prolongation(const SparseMatrix& matrix, const std::vector<double>& steps,
                                   const std::vector<std::int32_t>& aggregates, Device device) {
    const auto assemble = [&](std::size_t row, SparseMatrix::Builder& builder) {
        if (aggregates[row] >= 0) builder.add(aggregates[row], 1);
        for (const auto& [column, value] : matrix[row]) {
            if (aggregates[column] >= 0) builder.add(aggregates[column], -steps[row] * value);
        }
    };
    return {device, matrix.size(), assemble};
}

SparseMatrix sparse_product(const SparseMatrix& left, const SparseMatrix& right, Device device) {
    const auto assemble = [&](std::size_t row, SparseMatrix::Builder& builder) {
        for (const auto& [middle, factor] : left[row]) {
            for (const auto& [column, value] : right[middle]) builder.add(column, factor * value);
        }
    };
    return {device, left.size(), assemble};
}

SparseMatrix transposed(const SparseMatrix& matrix, std::size_t columns, Device device) {
    const Groups<SparseMatrix::Entry> by_column(device, matrix.size(), columns, [&](std::size_t row, const auto& add) {
        for (const auto& [column, value] : matrix[row])
            add(column, SparseMatrix::Entry{static_cast<std::int32_t>(row), value});
    });
    const auto assemble = [&](std::size_t row, SparseMatrix::Builder& builder) {
        for (const auto& [column, value] : by_column[row]) builder.add(column, value);
    };
    return {device, columns, assemble};
}

}  // namespace

SmoothedAggregation::SmoothedAggregation(SparseMatrix matrix, Device device) : device_(device) {
    while (true) {  // an aggregate has two rows or more, so the levels shrink
        const std::vector<double> steps = jacobi_steps(matrix, device);
        Level& level = levels_.emplace_back(
            Level{.matrix = {matrix, device}, .step = {device, steps}, .guess = {device, matrix.size()}});
        const Aggregates aggregates = aggregate(matrix, steps, device);
        if (aggregates.count == 0) return;
        const auto coarse_rows = static_cast<std::size_t>(aggregates.count);
        const SparseMatrix prolongation = smoothed_prolongation(matrix, steps, aggregates.of_row, device);
        const SparseMatrix restriction = transposed(prolongation, coarse_rows, device);
        level.prolongation = {prolongation, device};
        level.restriction = {restriction, device};
        level.coarse_residual = {device, coarse_rows};
        level.coarse_correction = {device, coarse_rows};
        matrix = sparse_product(restriction, sparse_product(matrix, prolongation, device), device);
    }
}

void SmoothedAggregation::cycle_from(std::size_t depth, View<const double> b, View<double> x) {
    Level& level = levels_[depth];
    const CsrView matrix = level.matrix.view();
    const std::size_t rows = level.matrix.rows();
    const View<double> guess = level.guess.view();
    for_each(device_, rows, JacobiSweep{.matrix = matrix, .step = level.step.view(), .b = b, .to = guess});
    if (depth + 1 < levels_.size()) {
        const View<double> residual = x;  // which is free until the last sweep
        for_each(device_, rows,
                 SparseProduct{.matrix = matrix, .x = guess, .weight = -1, .addend = b, .result = residual});
        for_each(
            device_, level.restriction.rows(),
            SparseProduct{.matrix = level.restriction.view(), .x = residual, .result = level.coarse_residual.view()});
        cycle_from(depth + 1, level.coarse_residual.view(), level.coarse_correction.view());
        for_each(device_, rows,
                 SparseProduct{.matrix = level.prolongation.view(),
                               .x = level.coarse_correction.view(),
                               .addend = guess,
                               .result = guess});
    }
    for_each(device_, rows, JacobiSweep{.matrix = matrix, .step = level.step.view(), .b = b, .from = guess, .to = x});
}

}  // namespace vivace
