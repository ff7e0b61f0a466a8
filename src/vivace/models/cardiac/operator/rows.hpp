#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "vivace/device/for_each.hpp"

namespace vivace::cardiac {

/// Some rows of A in  m_i dV_i/dt = sum_j A_ij (V_j - V_i),  as they are assembled: in double precision, with
/// columns that number the whole tissue's unknowns.
class Rows {
public:
    struct Entry {
        std::int32_t column;
        double value;
    };

    /// Gathers a row's terms, which may repeat a column.
    class Builder {
    public:
        void add(std::int32_t column, double value) {
            const auto entry = std::ranges::find(entries_, column, &Entry::column);
            entry == entries_.end() ? entries_.push_back({column, value}) : void(entry->value += value);
        }

    private:
        friend Rows;
        std::vector<Entry> entries_;
    };

    /// Calls `assemble(unknown, builder)` for each of the unknowns, on the host's threads.
    template <class Assemble>
    Rows(Device device, std::span<const std::int32_t> unknowns, const Assemble& assemble)
        : size_(unknowns.size()), blocks_((size_ + block_rows - 1) / block_rows) {
        parallel_for(device, blocks_.size(), [&](std::size_t block) {
            Builder builder;
            blocks_[block].entries.reserve(16 * block_rows);
            for (std::size_t i = block * block_rows; i < std::min(size_, (block + 1) * block_rows); ++i) {
                builder.entries_.clear();
                assemble(unknowns[i], builder);
                blocks_[block].append(unknowns[i], builder.entries_);
            }
        });
    }

    std::size_t size() const { return size_; }

    /// In the order of its columns, which no partition changes. Neither the diagonal nor zeros are kept.
    std::span<const Entry> operator[](std::size_t i) const {
        const Block& block = blocks_[i / block_rows];
        return {block.entries.data() + block.starts[i % block_rows],
                block.entries.data() + block.starts[i % block_rows + 1]};
    }

private:
    static constexpr std::size_t block_rows = 1024;

    struct Block {
        std::vector<Entry> entries;
        std::vector<std::uint32_t> starts{0};

        void append(std::int32_t unknown, std::vector<Entry>& row) {
            double largest = 0;
            for (const Entry& entry : row) largest = std::max(largest, std::abs(entry.value));
            std::ranges::sort(row, {}, &Entry::column);
            for (const Entry& entry : row) {
                if (entry.column != unknown && !(std::abs(entry.value) <= 1e-12 * largest)) entries.push_back(entry);
            }
            starts.push_back(static_cast<std::uint32_t>(entries.size()));
        }
    };

    std::size_t size_;
    std::vector<Block> blocks_;
};

}  // namespace vivace::cardiac
