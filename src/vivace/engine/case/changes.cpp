#include "vivace/engine/case/changes.hpp"

#include <fmt/core.h>

#include "vivace/core/document.hpp"

namespace vivace {
namespace {

void add_changeable(const Slot& slot, const std::string& path, std::vector<std::string>& found) {
    if (const auto* table = std::get_if<Slot::Table>(&slot.place)) {
        for (const Key& key : Keys(*table)) {
            const std::string inner = key_path(path, key.name);
            key.is_changeable ? found.push_back(inner) : add_changeable(key.slot, inner, found);
        }
    } else if (const auto* optional = std::get_if<Slot::Optional>(&slot.place)) {
        if (optional->has_value()) add_changeable(optional->value(), path, found);
    } else if (const auto* list = std::get_if<Slot::List>(&slot.place)) {
        for (std::size_t i = 0; i < list->size(); ++i)
            add_changeable(list->item(i), list->name ? key_path(path, list->name(i)) : fmt::format("{}[{}]", path, i),
                           found);
    }
}

}  // namespace

void declare_changes(Keys& keys, std::vector<Change>& changes, const std::string& time_unit) {
    const auto item = [&changes, time_unit](std::size_t i) {
        const auto declare = [&change = changes[i], time_unit](Keys& own) {
            own.add("at", change.at, "The time from which the new values hold.").unit(time_unit).at_least(0).required();
            own.add("set", change.settings, "The new values, each as KEY=VALUE.").or_single().required();
        };
        return Slot{Slot::Table{declare, [](Problems& /*problems*/) {}}};
    };
    const Slot::List list{.size = [&changes] { return changes.size(); },
                          .reset = [&changes](std::size_t size) { changes.assign(size, {}); },
                          .item = item,
                          .name = nullptr};
    keys.add_slot("change", {list},
                  "Gives keys other values in mid-run. List the changes in the order of their times.");
}

std::vector<std::string> changeable_keys(const Slot& parameters) {
    std::vector<std::string> found;
    add_changeable(parameters, "", found);
    return found;
}

}  // namespace vivace
