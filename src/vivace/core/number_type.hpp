#pragma once

#include <cstddef>
#include <type_traits>

namespace vivace {

/// A number type, known at run time.
struct NumberType {
    enum class Kind { real, integer, natural } kind;
    std::size_t bytes;

    template <class T> static constexpr NumberType of() {
        static_assert(std::is_arithmetic_v<T>);
        return {std::is_floating_point_v<T> ? Kind::real
                : std::is_signed_v<T>       ? Kind::integer
                                            : Kind::natural,
                sizeof(T)};
    }
};

}  // namespace vivace
