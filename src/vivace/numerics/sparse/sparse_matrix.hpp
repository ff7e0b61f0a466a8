#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "vivace/device/for_each.hpp"

namespace vivace {

/// A sparse matrix as it is assembled: on the host, by rows, in double precision. Its bits do not depend on the number
/// of threads.
class SparseMatrix {
public:
    struct Entry {
        std::int32_t column;
        double value;
    };

    /// Gathers a row's terms. Those of one column are summed in the order in which they come.
    class Builder {
    public:
        void add(std::int32_t column, double value) {
            std::size_t& place = last_place_[static_cast<std::size_t>(column) % last_place_.size()];
            if (place >= entries_.size() || entries_[place].column != column)
                place = std::ranges::find(entries_, column, &Entry::column) - entries_.begin();
            if (place == entries_.size()) {
                entries_.push_back({column, value});
            } else {
                entries_[place].value += value;
            }
        }
        std::span<const Entry> entries() const { return entries_; }
        template <class Test> void erase_if(const Test& test) { std::erase_if(entries_, test); }

    private:
        friend SparseMatrix;
        std::vector<Entry> entries_;
        std::array<std::size_t, 1021> last_place_{};  // by a hash of the column; it spares most searches
    };

    /// Calls `assemble(row, builder)` for each row, on the host's threads.
    template <class Assemble>
    SparseMatrix(Device device, std::size_t rows, const Assemble& assemble)
        : size_(rows), block_bits_(std::clamp(static_cast<int>(std::bit_width(rows)) - 8, 8, 15)) {
        const std::size_t block_rows = std::size_t{1} << block_bits_;
        blocks_.resize((rows + block_rows - 1) / block_rows);
        parallel_for(device, blocks_.size(), [&](std::size_t index) {
            Block block;
            block.starts.reserve(block_rows + 1);
            block.entries.reserve(17 * block_rows);
            Builder builder;
            for (std::size_t row = index * block_rows; row < std::min(rows, (index + 1) * block_rows); ++row) {
                builder.entries_.clear();
                assemble(row, builder);
                std::ranges::sort(builder.entries_, {}, &Entry::column);
                block.entries.insert(block.entries.end(), builder.entries_.begin(), builder.entries_.end());
                block.starts.push_back(static_cast<std::uint32_t>(block.entries.size()));
            }
            blocks_[index] = std::move(block);
        });
    }

    /// The number of rows.
    std::size_t size() const { return size_; }

    /// In the order of its columns.
    std::span<const Entry> operator[](std::size_t row) const {
        const Block& block = blocks_[row >> block_bits_];
        const std::size_t own = row & ((std::size_t{1} << block_bits_) - 1);
        return {block.entries.data() + block.starts[own], block.entries.data() + block.starts[own + 1]};
    }

private:
    struct Block {
        std::vector<Entry> entries;
        std::vector<std::uint32_t> starts{0};
    };

    std::size_t size_;
    int block_bits_;  // enough blocks for all threads, and in a large matrix each worth huge pages
    std::vector<Block> blocks_;
};

}  // namespace vivace
