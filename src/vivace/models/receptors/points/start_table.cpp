#include "vivace/models/receptors/points/start_table.hpp"

#include <algorithm>
#include <map>

#include "vivace/core/describe_keys.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/receptors/system/keys.hpp"
#include "vivace/models/receptors/system/streams.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::receptors {
namespace {

/// The species that a channel is named after, in any letter case. A preset's also go by their initials.
int namesake(const System& system, const std::string& channel) {
    const std::vector<std::string> names = species_names(system);
    if (index_of(names, channel) < 0 && channel.starts_with('\''))  // the mark that keeps text from being a formula
        return namesake(system, channel.substr(1));
    for (int s = 0; s < system.kinds() && index_of(names, channel) < 0; ++s) {
        if (equal_ignoring_case(channel, names[s]) || (system.gated && lowercase(channel) == names[s].substr(0, 1)))
            return s;
    }
    return index_of(names, channel);
}

int species_named(const System& system, const std::string& name, const char* key, Problems& problems) {
    const std::vector<std::string> names = species_names(system);
    if (index_of(names, name) < 0)
        problems.add(key, "names \"{}\", which is no species; {}", name, suggestion(name, names));
    problems.raise();
    return index_of(names, name);
}

std::vector<int> species_at_random(const StartKeys& keys, std::size_t dots, const System& system, std::uint64_t seed,
                                   Problems& problems) {
    std::vector<double> weights(system.kinds());
    for (const auto& [name, share] : keys.fractions)
        weights[species_named(system, name, "start.fractions", problems)] = share;
    RandomStream random(seed, stream::species);
    std::vector<int> species(dots);
    for (int& s : species) {
        double draw = random.uniform() * sum_of(weights);
        while (s + 1 < system.kinds() && draw >= weights[s]) draw -= weights[s++];
    }
    return species;
}

/// -1 for the dots of a channel that is left out.
std::vector<int> species_by_channel(const StartKeys& keys, const MeasuredPoints& measured, const System& system,
                                    Problems& problems) {
    std::map<std::string, int> species_of;
    for (const auto& [channel, name] : keys.channels) {
        if (index_of(measured.channels, channel) < 0) {
            problems.add("start.channels", "names \"{}\", which the table does not have; {}", channel,
                         measured.channels.empty() ? "it has no channels, so use start.fractions."
                                                   : suggestion(channel, measured.channels));
        }
        species_of[channel] = name.empty() ? -1 : species_named(system, name, "start.channels", problems);
    }
    for (const std::string& channel : measured.channels) {
        if (species_of.contains(channel) || (species_of[channel] = namesake(system, channel)) >= 0) continue;
        problems.add("start.channels", "must say what the channel \"{}\" is: {}, or \"\" to leave it out.", channel,
                     listed(species_names(system)));
    }
    if (measured.channels.empty() && system.kinds() > 1) {
        problems.add("start.fractions",
                     "is missing. The table has no channels, so say what its points are, as in "
                     "fractions = {{ \"{}\" = 1 }}.",
                     system.species[0].name);
    }
    problems.raise();
    std::vector<int> species(measured.dots.size());
    std::ranges::transform(measured.dots, species.begin(),
                           [&](const MeasuredPoints::Point& dot) { return species_of[dot.channel]; });
    return species;
}

StartTable assign_species(const StartKeys& keys, const MeasuredPoints& measured, const System& system,
                          std::uint64_t seed, Problems& problems) {
    const std::vector<int> species = keys.fractions.empty()
                                         ? species_by_channel(keys, measured, system, problems)
                                         : species_at_random(keys, measured.dots.size(), system, seed, problems);
    StartTable table{{}, measured.rows, measured.in_window, measured.dots.size()};
    const auto [width, height] = system.membrane.size;
    for (std::size_t i = 0; i < species.size(); ++i) {
        const MeasuredPoints::Point& dot = measured.dots[i];
        if (species[i] < 0) continue;
        if (dot.x < 0 || dot.y < 0 || dot.x > width * (1 + 1e-9) || dot.y > height * (1 + 1e-9)) {
            problems.add("start.file",
                         "has a point at ({:g}, {:g}) nm, outside the membrane of {:g} by {:g} nm. Enlarge "
                         "membrane.size, or choose a start.window.",
                         dot.x, dot.y, width, height);
            problems.raise();
        }
        table.particles.push_back({system.membrane.inside(dot), species[i], dot.angle});
    }
    // A table with angles is a state of the model, whose soft discs do dent each other a little.
    const double share = measured.dots[0].angle ? 0.75 : 1;
    std::vector<Placed> trial = table.particles;
    if (keys.overlaps == StartKeys::Overlaps::push && drop_overlaps(system, trial, share) > 0)
        table.pushed = push_apart(system, table.particles);
    table.dropped = drop_overlaps(system, table.particles, share);
    return table;
}

}  // namespace

void StartKeys::declare(Keys& keys) {
    MeasuredKeys::declare(keys);
    keys.add("channels", channels, "The species of each channel that is not named after one; \"\" leaves it out.");
    keys.add("fractions", fractions, "In place of channels: the species' shares, by which each point's is drawn.")
        .at_least(0);
    keys.add("overlaps", overlaps, "What is done to points nearer than contact.").choices({"push", "drop"});
}

void StartKeys::check(Problems& problems) const {
    MeasuredKeys::check(problems);
    if (fractions.empty()) return;
    if (!channels.empty()) problems.add("fractions", "and channels both say what the points are. Give one of them.");
    if (std::ranges::none_of(fractions, [](const auto& entry) { return entry.second > 0; }))
        problems.add("fractions", "must not all be 0.");
}

std::shared_ptr<const StartTable> start_table_of(StartKeys keys, const PointTable& table, const System& system,
                                                 std::uint64_t seed, const Context& context, Problems& problems) {
    Json source{{"points", table.source()},
                {"start", resolved(slot_of(keys))},
                {"size", system.membrane.size},
                {"periodic", system.membrane.periodic()},
                {"preset", system.gated.has_value()}};
    for (const Species& species : system.species) source["species"].push_back({species.name, species.radius});
    if (!keys.fractions.empty()) source["seed"] = seed;
    InputCache::Files others;
    return shared_input(context, source, others,
                        [&] { return assign_species(keys, table.points(), system, seed, problems); });
}

}  // namespace vivace::receptors
