#include "vivace/core/keys.hpp"

namespace vivace {

Key& Keys::add_slot(std::string_view name, Slot slot, std::string_view doc) {
    Key& key = keys_.emplace_back();
    key.name = name;
    key.doc = doc;
    key.slot = std::move(slot);
    return key;
}

}  // namespace vivace
