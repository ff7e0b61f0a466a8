#pragma once

namespace vivace {

/// Of a solver's real numbers. A case calls these "single" and "double".
enum class Precision { single, full };

}  // namespace vivace
