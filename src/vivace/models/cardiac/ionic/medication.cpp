#include "vivace/models/cardiac/ionic/medication.hpp"

#include <cmath>

#include "vivace/core/text.hpp"
#include "vivace/engine/plugins/plugin.hpp"

namespace vivace::cardiac {

namespace {

/// The parameter that a channel of a drug's table stands for: the one that the case names, or else one with a usual
/// name, as gKr, g_Kr and GKr_b are for IKr.
std::optional<std::size_t> parameter_of(const std::string& channel, const Drug::Potencies& table,
                                        const IonicModel& model) {
    for (const auto& [own, parameter] : table.channels) {
        if (spelled_alike(own, channel)) return model.find_parameter(parameter);
    }
    constexpr std::array<std::pair<const char*, const char*>, 8> proteins{{{"hERG", "Kr"},
                                                                           {"Kv11.1", "Kr"},
                                                                           {"Cav1.2", "CaL"},
                                                                           {"Nav1.5", "Na"},
                                                                           {"Kv4.3", "to"},
                                                                           {"KvLQT1", "Ks"},
                                                                           {"Kv7.1", "Ks"},
                                                                           {"Kir2.1", "K1"}}};
    std::string current = lowercase(channel).starts_with('i') ? channel.substr(1) : channel;
    for (const auto& [protein, carried] : proteins) {
        if (spelled_alike(channel, protein)) current = carried;
    }
    std::vector<std::string> names{"g" + current, "g" + current + "_b", channel};
    if (spelled_alike(current, "CaL")) names.insert(names.end(), {"PCa_b", "PCa"});
    for (const std::string& name : names) {
        if (const std::optional<std::size_t> found = model.find_parameter(name)) return found;
    }
    return {};
}

/// By the parameters' numbers. A drug's own `block` stands in place of its table's.
std::vector<std::pair<std::size_t, Drug::Block>> blocks_of(const Drug& drug, const IonicModel& model) {
    std::vector<std::pair<std::size_t, Drug::Block>> blocks;
    for (const auto& [name, block] : drug.block) {
        if (const std::optional<std::size_t> parameter = model.find_parameter(name))
            blocks.emplace_back(*parameter, block);
    }
    if (!drug.potencies) return blocks;
    for (const auto& [channel, block] : drug.potencies->blocks) {
        const std::optional<std::size_t> parameter = parameter_of(channel, *drug.potencies, model);
        const auto is_same = [&](const auto& earlier) { return earlier.first == parameter; };
        if (parameter && std::ranges::none_of(blocks, is_same)) blocks.emplace_back(*parameter, block);
    }
    return blocks;
}

void check_channels(const Drug::Potencies& table, const std::string& key, const IonicModel& model, Problems& problems) {
    for (const auto& [channel, name] : table.channels) {
        if (!model.find_parameter(name))
            problems.add(fmt::format("{}.channels.{}", key, channel), "{}", model.no_such_parameter(name));
    }
    std::map<std::size_t, std::string> blocked_by;
    for (const auto& [channel, block] : table.blocks) {
        const std::optional<std::size_t> parameter = parameter_of(channel, table, model);
        if (!parameter || blocked_by.emplace(*parameter, channel).second) continue;
        problems.add(key, "has both {} and {} for the cell's {}. Keep one of them.", blocked_by[*parameter], channel,
                     model.description().parameters[*parameter]);
    }
}

}  // namespace

void Medication::declare(Keys& keys) {
    keys.add("drug", drugs, "A drug that blocks channels, in every cell.");
    keys.add("drug_time", time, "The moment of the drugs' course at which the run takes place.")
        .unit("day")
        .at_least(0);
}

void Medication::check_potencies(const IonicModel& model, Problems& problems) const {
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        if (const auto& table = drugs[i].potencies)
            check_channels(*table, fmt::format("drug[{}].potencies", i), model, problems);
    }
}

void Medication::check(const IonicModel& model, Problems& problems) const {
    check_potencies(model, problems);
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        for (const auto& [name, block] : drugs[i].block) {
            if (model.find_parameter(name)) continue;
            problems.add(fmt::format("drug[{}].block.{}", i, name), "{}", model.no_such_parameter(name));
        }
    }
}

void Medication::warn(Log& log) const {
    for (const Drug& drug : drugs) {
        const bool blocks = !drug.block.empty() || (drug.potencies && !drug.potencies->blocks.empty());
        if (!blocks || drug.level(time) == 0)
            log.warn("the drug \"{}\" has no effect: it blocks nothing, or its level at drug_time is 0.", drug.name);
    }
}

void Medication::warn_of_channels(const IonicModel& model, Log& log) const {
    for (const Drug& drug : drugs) {
        if (!drug.potencies) continue;
        for (const auto& [channel, block] : drug.potencies->blocks) {
            if (parameter_of(channel, *drug.potencies, model)) continue;
            log.warn(
                "the block of {} is left out, since {} has no conductance of that name. If it has one of another, name "
                "that in potencies.channels.",
                channel, model.description().title);
        }
    }
}

CellKind Medication::treated(CellKind cell) const {
    for (const Drug& drug : drugs) {
        for (const auto& [parameter, block] : blocks_of(drug, *cell.model))
            cell.parameters[parameter] /= 1 + std::pow(drug.level(time) / block.ic50, block.hill);
    }
    return cell;
}

}  // namespace vivace::cardiac
