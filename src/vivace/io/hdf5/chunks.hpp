#pragma once

// Compressed arrays, as HDF5's own filters "shuffle" and "deflate" store them, so that any reader can open them. The
// library would run those filters on one thread, with zlib. We run them ourselves, on all threads, with libdeflate.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vivace/core/number_type.hpp"

namespace vivace::hdf5 {

using Shape = std::vector<std::size_t>;

std::size_t size_of(std::span<const std::size_t> shape);

/// An array cut into chunks that are each a run of consecutive numbers.
class Chunking {
public:
    /// Into chunks that fit a core's cache. The array must not be empty.
    Chunking(const Shape& array, NumberType type);
    /// Nothing unless chunks of that shape are such runs.
    static std::optional<Chunking> with_shape(const Shape& array, const Shape& chunk);

    const Shape& shape() const { return chunk_; }
    /// The numbers in a chunk as it is stored. One at an axis's end holds fewer of the array's.
    std::size_t capacity() const { return size_of(chunk_); }
    /// The place in the array of a chunk's first number; for the chunk past the last, the array's size.
    std::size_t first(std::size_t chunk) const {
        return chunk / per_block() * block_ + chunk % per_block() * capacity();
    }
    std::size_t size(std::size_t chunk) const { return first(chunk + 1) - first(chunk); }
    std::size_t holding(std::size_t number) const {
        return number / block_ * per_block() + number % block_ / capacity();
    }
    /// That first number's index along each axis.
    Shape corner(std::size_t chunk) const;

private:
    Chunking(const Shape& array, std::size_t axis, std::size_t length);
    std::size_t per_block() const { return (block_ + capacity() - 1) / capacity(); }

    Shape array_, chunk_;
    std::size_t block_;  // the numbers along the axis that is cut, with those of the later axes
};

/// The stored form of a chunk that has room for `capacity` numbers.
std::string compressed(std::span<const std::byte> numbers, NumberType type, std::size_t capacity);

/// Fills `numbers` from a stored chunk, less its first `skipped`. Returns false if it is damaged.
bool expand(std::string_view stored, NumberType type, std::size_t capacity, std::size_t skipped,
            std::span<std::byte> numbers);

}  // namespace vivace::hdf5
