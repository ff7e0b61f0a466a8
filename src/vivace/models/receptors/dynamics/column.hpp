#pragma once

#include "vivace/device/buffer.hpp"
#include "vivace/models/receptors/dynamics/fixed_point.hpp"

namespace vivace::receptors {

/// gather(), by the processor's instruction for any type of four bytes.
template <class T, int N> VIVACE_INLINE Batch<T, N> fetch(const T* values, const Indices<N>& index) {
    if constexpr (sizeof(T) == 4 && N >= 8) {
        return reinterpret<T>(gather(View(reinterpret_cast<const float*>(values)), index));
    } else {
        return gather(View(values), index);
    }
}

inline constexpr int shuffled_rows = 16;

/// A constant for each species, pair of species, site or rule.
template <class T> struct Column {
    const T* values;
    bool is_short;  ///< enough to be looked up by a shuffle

    VIVACE_INLINE Column part(int first, int rows) const { return {values + first, rows <= shuffled_rows}; }
    VIVACE_INLINE T operator[](int row) const { return values[row]; }
    template <int N> VIVACE_INLINE Batch<T, N> operator[](const Indices<N>& rows) const {
        if constexpr (sizeof(T) == 4 && N >= 8) {
            if (is_short) return reinterpret<T>(look_up(reinterpret_cast<const std::int32_t*>(values), rows));
        }
        return fetch(values, rows);
    }
};

/// Owns columns on a device.
class Columns {
public:
    explicit Columns(Device device) : device_(device) {}

    /// `value(row)` for each row.
    template <class T, class Value> Column<T> make(int rows, const Value& value) {
        std::vector<T> values(rows);
        for (int row = 0; row < rows; ++row) values[row] = static_cast<T>(value(row));
        return {static_cast<const T*>(keep(std::as_bytes(std::span(values)))), rows <= shuffled_rows};
    }

private:
    const void* keep(std::span<const std::byte> bytes) {
        storage_.emplace_back(device_, bytes.size()).upload(bytes);  // a buffer's padding covers a shuffle's load
        return storage_.back().view().data();
    }

    Device device_;
    std::vector<Buffer<std::byte>> storage_;
};

}  // namespace vivace::receptors
