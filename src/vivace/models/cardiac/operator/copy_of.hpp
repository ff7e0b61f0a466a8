#pragma once

#include "vivace/device/buffer.hpp"

namespace vivace::cardiac {

/// On the same device.
template <class T> Buffer<T> copy_of(const Buffer<T>& original) {
    Buffer<T> copy(original.device(), original.size());
    copy.copy_from(original);
    return copy;
}

}  // namespace vivace::cardiac
