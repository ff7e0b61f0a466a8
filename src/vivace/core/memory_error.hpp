#pragma once

#include "vivace/core/error.hpp"

namespace vivace {

/// The memory will not do. Unlike other bad input, that says nothing of the case's values: the same case may run
/// later, or on another machine.
class MemoryError : public InputError {
public:
    using InputError::InputError;
};

}  // namespace vivace
