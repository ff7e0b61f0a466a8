#include "vivace/study/workers/variant_reader.hpp"

#include "vivace/core/read_quantity.hpp"

namespace vivace {

VariantReader::VariantReader(const CaseSnapshot& snapshot, Settings common, std::vector<std::string> keys,
                             Prepare prepare)
    : snapshot_(snapshot), common_(std::move(common)), keys_(std::move(keys)), prepare_(std::move(prepare)) {}

VariantReader::Variant& VariantReader::read(const Json& values) {
    constexpr std::size_t most_known = 256;
    if (const auto found = known_.find(name_of(values)); found != known_.end() && set_in_place(found->second, values))
        return found->second.variant;
    Known fresh = load(values);
    for (std::size_t k = in_place_.size(); k < keys_.size(); ++k) in_place_.push_back(fresh.places.contains(k));
    if (known_.size() >= most_known) known_.clear();
    return known_.insert_or_assign(name_of(values), std::move(fresh)).first->second.variant;
}

bool VariantReader::set_in_place(Known& known, const Json& values) const try {
    for (std::size_t k = 0; k < keys_.size(); ++k) {
        if (!in_place_[k]) continue;
        const auto place = known.places.find(k);
        if (place == known.places.end()) return false;
        const double value = to_quantity(values[k], place->second.key).value;
        if (!known.task->can_set_in_place(keys_[k], value)) return false;
        *place->second.number = value;
    }
    return true;
} catch (const InputError&) {
    return false;  // and reading the variant gives the whole message
}

std::string VariantReader::name_of(const Json& values) const {
    std::string name;
    for (std::size_t k = 0; k < in_place_.size(); ++k) {
        if (!in_place_[k]) name.append(inline_toml(values[k])) += '\n';
    }
    return name;
}

VariantReader::Known VariantReader::load(const Json& values) const {
    Settings settings = common_;
    for (std::size_t k = 0; k < keys_.size(); ++k) settings.push_back({keys_[k], values[k]});
    Known known{.variant = {snapshot_.load(std::move(settings))}};
    known.variant.warnings = prepare_(known.variant.loaded);

    Case& parameters = known.variant.loaded.parameters();
    known.task = batchable(parameters);
    if (known.task == nullptr) return known;
    find_places(slot_of(parameters), {}, "", [&](const std::string& path, Place place) {
        const auto key = std::ranges::find(keys_, path);
        if (key == keys_.end() || !known.task->can_set_in_place(path, *place.number)) return;
        const bool is_replaced =
            std::any_of(key + 1, keys_.end(), std::bind_front(lies_within, path));  // with its table
        if (!is_replaced) known.places.emplace(key - keys_.begin(), std::move(place));
    });
    return known;
}

void VariantReader::find_places(const Slot& slot, const Key& key, const std::string& path,
                                const std::function<void(const std::string&, Place)>& found) {
    std::visit(Overloaded{[&](double* number) {
                              found(path, {number, key});
                          },
                          [&](const Slot::Optional& optional) {
                              if (optional.has_value()) find_places(optional.value(), key, path, found);
                          },
                          [&](const Slot::Table& table) {
                              for (const Key& inner : Keys(table))
                                  find_places(inner.slot, inner, key_path(path, inner.name), found);
                          },
                          [&](const Slot::List& list) {
                              for (std::size_t i = 0; i < list.size(); ++i) {
                                  find_places(list.item(i), key,
                                              list.name ? key_path(path, list.name(i)) : fmt::format("{}[{}]", path, i),
                                              found);
                              }
                          },
                          [](const auto& /*other*/) {}},
               slot.place);
}

}  // namespace vivace
