#include "vivace/models/cardiac/setup/changeable.hpp"

namespace vivace::cardiac {

void declare_changeable(Keys& keys, const Slot& table, const std::vector<std::string>& paths) {
    for (const Key& declared : Keys(std::get<Slot::Table>(table.place))) {
        Key& key = keys.add_slot(declared.name, declared.slot, declared.doc) = declared;
        std::vector<std::string> inner;
        for (const std::string& path : paths) {
            if (path == key.name) key.changeable();
            if (path.starts_with(key.name + '.')) inner.push_back(path.substr(key.name.size() + 1));
        }
        if (inner.empty()) continue;
        const auto marked = [inner](const Slot& slot) {
            const auto declare = [slot, inner](Keys& own) { declare_changeable(own, slot, inner); };
            return Slot{Slot::Table{.declare = declare, .check = std::get<Slot::Table>(slot.place).check}};
        };
        if (auto* list = std::get_if<Slot::List>(&key.slot.place)) {
            list->item = [item = list->item, marked](std::size_t i) { return marked(item(i)); };
        } else {
            key.slot = marked(key.slot);
        }
    }
}

}  // namespace vivace::cardiac
