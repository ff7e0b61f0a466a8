#pragma once

// What both kinds of plug-in need: their lists as arrays, and a kernel's loop behind a plain function.

#include <utility>

#include "vivace/device/view.hpp"
#include "vivace/plugin/v1.hpp"

namespace vivace::plugin {

/// The members of a struct made by VIVACE_MEMBERS, which all have one type.
template <class T, class List> VIVACE_INLINE const T* members(const List& list) {
    return reinterpret_cast<const T*>(&list);
}

template <template <class> class List> inline constexpr int member_count = sizeof(List<double>) / sizeof(double);

template <class List, class Value, int... K>
VIVACE_INLINE List list_of(const Value& value, std::integer_sequence<int, K...> /*places*/) {
    return {value(K)...};
}

/// The list whose k-th member is `value(k)`.
template <template <class> class List, class T, class Value> VIVACE_INLINE List<T> list_of(const Value& value) {
    return list_of<List<T>>(value, std::make_integer_sequence<int, member_count<List>>());
}

// An optional function is looked for by its name alone, so that one with a wrong signature is an error and is not
// passed over: the name is ambiguous in a struct that inherits it twice.
struct OptionalNames {
    int gates, derive, divide;
};
template <class Model> struct Twice : Model, OptionalNames {};
template <class Model> inline constexpr bool has_gates = !requires { &Twice<Model>::gates; };
template <class Model> inline constexpr bool has_derive = !requires { &Twice<Model>::derive; };
template <class Model> inline constexpr bool has_divide = !requires { &Twice<Model>::divide; };

    // A Kernel derives from the Arguments that the program passes, and a call of it works on `width` elements.

#ifdef __CUDACC__

template <class Kernel> __global__ void run_each(std::size_t first, std::size_t end, const Kernel kernel) {
    const std::size_t i = first + std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < end) kernel({i});
}

template <class Kernel> const char* launch(const void* arguments, std::size_t first, std::size_t end) {
    constexpr unsigned block = 128;
    const Kernel kernel{*static_cast<const typename Kernel::Arguments*>(arguments)};
    // The program has made its card's context current, and queues its own work on this same default stream.
    run_each<<<static_cast<unsigned>((end - first + block - 1) / block), block>>>(first, end, kernel);
    const cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

template <class Real> inline constexpr int batch_width = 1;

#else

template <class Real> inline constexpr int batch_width = simd_width<Real>;

template <class Kernel>
__attribute__((flatten)) const char* launch(const void* arguments, std::size_t first, std::size_t end) {
    const Kernel kernel{*static_cast<const typename Kernel::Arguments*>(arguments)};
    for (std::size_t i = first; i < end; i += Kernel::width) kernel({i});
    return nullptr;
}

#endif

}  // namespace vivace::plugin
