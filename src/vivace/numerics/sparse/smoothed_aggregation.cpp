#include "vivace/numerics/sparse/smoothed_aggregation.hpp"

#include <numeric>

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
Aggregates aggregate(const SparseMatrix& matrix, const std::vector<double>& steps) {
    constexpr double weakest = 0.02;  // of the couplings in S^(1/2) A S^(1/2)
    const auto strength = [&](std::size_t row, const SparseMatrix::Entry& entry) {
        if (static_cast<std::size_t>(entry.column) == row) return 0.0;
        const double squared = square(entry.value) * steps[row] * steps[entry.column];
        return squared > square(weakest) ? squared : 0;
    };
    Aggregates roots{.of_row = std::vector<std::int32_t>(matrix.size(), -1)};
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        const auto is_strong = [&](const SparseMatrix::Entry& entry) { return strength(row, entry) > 0; };
        const auto is_taken = [&](const SparseMatrix::Entry& entry) {
            return roots.of_row[entry.column] >= 0 && is_strong(entry);
        };
        if (roots.of_row[row] >= 0 || std::ranges::any_of(matrix[row], is_taken) ||
            std::ranges::none_of(matrix[row], is_strong))
            continue;
        for (const SparseMatrix::Entry& entry : matrix[row]) {
            if (is_strong(entry)) roots.of_row[entry.column] = roots.count;
        }
        roots.of_row[row] = roots.count++;
    }
    Aggregates all = roots;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        if (roots.of_row[row] >= 0) continue;
        double strongest = 0;
        for (const SparseMatrix::Entry& entry : matrix[row]) {
            if (roots.of_row[entry.column] < 0 || strength(row, entry) <= strongest) continue;
            strongest = strength(row, entry);
            all.of_row[row] = roots.of_row[entry.column];
        }
    }
    return all;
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
    std::vector<std::size_t> starts(columns + 1);
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        for (const SparseMatrix::Entry& entry : matrix[row]) ++starts[entry.column + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<SparseMatrix::Entry> entries(starts.back());
    std::vector<std::size_t> next = starts;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        for (const auto& [column, value] : matrix[row])
            entries[next[column]++] = {static_cast<std::int32_t>(row), value};
    }
    const auto assemble = [&](std::size_t row, SparseMatrix::Builder& builder) {
        for (std::size_t k = starts[row]; k < starts[row + 1]; ++k) builder.add(entries[k].column, entries[k].value);
    };
    return {device, columns, assemble};
}

}  // namespace

SmoothedAggregation::SmoothedAggregation(SparseMatrix matrix, Device device) : device_(device) {
    while (true) {  // an aggregate has two rows or more, so the levels shrink
        const std::vector<double> steps = jacobi_steps(matrix, device);
        Level& level = levels_.emplace_back(
            Level{.matrix = {matrix, device}, .step = {device, steps}, .guess = {device, matrix.size()}});
        const Aggregates aggregates = aggregate(matrix, steps);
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
