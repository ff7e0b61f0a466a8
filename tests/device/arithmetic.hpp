#pragma once

#include "vivace/core/math.hpp"
#include "vivace/core/random.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace::test {

enum class Function { exp, expm1, log, reciprocal, uniform };

template <class Real> struct Apply {
    using Lane = Real;
    Function function;
    View<Real> values;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto x = load(values, i);
        if (function == Function::exp) store(values, i, math::exp(x));
        if (function == Function::expm1) store(values, i, math::expm1(x));
        if (function == Function::log) store(values, i, math::log(x));
        if (function == Function::reciprocal) store(values, i, reciprocal(x));
        if (function == Function::uniform) {
            const auto id = convert<std::uint32_t>(convert<std::int32_t>(x));
            store(values, i, uniform<Real>(philox(7, std::array{id, id + 1, id + 2, id + 3})[0]));
        }
    }
};

}  // namespace vivace::test
