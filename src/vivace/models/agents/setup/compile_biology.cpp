#include <map>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/setup/compile.hpp"
#include "vivace/models/agents/setup/tables.hpp"

namespace vivace::agents {
namespace {

class BiologyCompiler {
public:
    BiologyCompiler(AgentsCase& setup, Problems& problems, Log& log)
        : setup_(setup),
          model_(setup.compiled),
          vocabulary_(model_.vocabulary),
          number_(vocabulary_.number()),
          problems_(problems),
          log_(log) {}

    void run() {
        model_.column.assign(number_.behaviors(), -1);
        model_.conserved.assign(number_.customs, 0);
        for (int type = 0; type < number_.types; ++type) add_type(type);
        std::set<std::filesystem::path> files;
        const auto read_once = [&](const std::optional<std::filesystem::path>& file) {
            if (file && files.insert(*file).second)
                std::ranges::copy(read_rules(*file, vocabulary_), std::back_inserter(stated_));
        };
        read_once(setup_.rules_file);
        for (const auto& [name, keys] : setup_.types) read_once(keys.rules_file);
        for (const StatedRule& stated : stated_) {
            if (stated.base) base(stated.type, stated.behavior) = *stated.base;
            named_.emplace(stated.type, stated.behavior);
            reached_.push_back({stated.type, stated.behavior, stated.saturation});
        }
        for (int type = 0; type < number_.types; ++type) add_responses(type), add_plugin(type), choose_motility(type);
        for (const Group& group : model_.groups) {
            for (const int which : group.behaviors) give_column(which);
        }
        find_ranges();
        choose_law();
        find_abilities();
        find_fastest_rates();
        find_gradient_floor();
    }

private:
    /// A value to which a rule or a plug-in can take a type's behavior.
    struct Reached {
        int type, behavior;
        double value;
    };

    double& base(int type, int which) { return model_.base[type * number_.behaviors() + which]; }
    std::string path_of(int type) const { return "type." + vocabulary_.types()[type]; }

    void give_column(int which) {
        if (model_.column[which] >= 0) return;
        model_.column[which] = static_cast<int>(model_.columns.behaviors.size());
        model_.columns.behaviors.push_back(vocabulary_.behavior_name(which));
    }

    static CellType constants_of(const TypeKeys& keys) {
        const double total = keys.volume.size();
        const double nucleus = keys.volume.nucleus.value_or(total * 540 / 2494);
        const double solid = 1 - keys.volume.fluid_fraction;
        const CycleModel& cycle = keys.cycle_model();
        unsigned fixed = keys.cycle.fixed ? 0 : cycle.fixed;
        for (const int phase : keys.cycle.fixed.value_or(std::vector<int>())) fixed |= 1U << phase;
        fixed |= (keys.death.apoptosis_fixed ? 1U << apoptotic : 0) |
                 (keys.death.lysed_fixed ? 1U << swelling | 1U << lysed : 0);
        return {.pushes = keys.force.law != Law::none,
                .density = keys.force.density,
                .mass = keys.force.mass.value_or(0),
                .adherence = keys.force.adherence,
                .volume_law = keys.volume.law,
                .fluid = keys.volume.fluid_fraction * total,
                .nuclear = solid * nucleus,
                .cytoplasm = solid * (total - nucleus),
                .fluid_fraction = keys.volume.fluid_fraction,
                .rates = {keys.volume.rates, keys.death.apoptotic, keys.death.swelling, keys.death.lysed},
                .rupture = keys.death.rupture,
                .apoptosis_duration = keys.death.apoptosis_duration,
                .lysed_duration = keys.death.lysed_duration,
                .division_diameter = keys.division.diameter,
                .division_probability = keys.division.probability,
                .fallback = -1,
                .phases = cycle.phases,
                .fixed_phases = fixed,
                .doubling_phases = cycle.doubling,
                .dividing_phases = cycle.dividing,
                .may_eat_or_attack = false,
                .motile = false,
                .normalizes_gradients = keys.motility.normalize_gradients,
                .fixed_chemotaxis = keys.motility.fixed_chemotaxis,
                .step_length = keys.motility.step_length,
                .step_cube = keys.motility.step_cube,
                .sensing_radius = keys.sensing_radius.value_or(0),
                .first_response = 0,
                .end_response = 0};
    }

    /// Converts a value to the `unit` of what it is for, and leaves it bare in the case.
    static double converted(Quantity& given, const std::string& unit, const std::string& name) {
        if (given.unit == own_unit) return given.value;
        const std::optional<double> value = unit.empty() ? std::nullopt : value_in(given, unit);
        if (!value)
            throw InputError("{} is {}, not {}.", name, unit.empty() ? "a plain number" : dimension_of(unit),
                             dimension_of(given.unit));
        given = {*value, own_unit};
        return *value;
    }

    double behavior_value(Quantity& given, int which) const {
        std::string unit = vocabulary_.unit_of(which);
        for (int i = 0; i < number_.substances; ++i) {
            if (which == number_.of(behavior::secretion_target, i)) unit = setup_.substances[i].second.unit;
        }
        const double value = converted(given, unit, vocabulary_.behavior_name(which));
        vocabulary_.check_value(which, value);
        return value;
    }

    std::string unit_of(const Signal& signal) const {
        if (signal.kind == Signal::substance) return setup_.substances[signal.index].second.unit;
        return signal.kind == Signal::time ? "min" : signal.kind == Signal::volume ? "um^3" : "";
    }

    void add_rule(int type, RuleKeys& given) {
        const Signal signal = vocabulary_.signal(given.signal);
        const auto level = [&](std::optional<Quantity>& at) {
            return at ? converted(*at, unit_of(signal), given.signal) : 0;
        };
        const Rule rule{signal,
                        given.shape,
                        given.increases.has_value(),
                        given.dead,
                        level(given.half_max),
                        given.power.value_or(0),
                        level(given.from),
                        level(given.until)};
        if (rule.shape == RuleShape::ramp && rule.until <= rule.from) throw InputError("until must be above from.");
        for (const int which : vocabulary_.behaviors(given.increases ? *given.increases : *given.decreases))
            stated_.push_back({type, which, rule, behavior_value(given.to, which), {}});
    }

    void add_type(int type) {
        TypeKeys& keys = setup_.types[type].second;
        const std::string path = path_of(type);
        CellType& constants = model_.types.emplace_back(constants_of(keys));
        if (keys.division.fallback)
            looking_up(problems_, path + ".division.fallback",
                       [&] { constants.fallback = vocabulary_.type(*keys.division.fallback); });
        for (int which = 0; which < number_.behaviors(); ++which) model_.base.push_back(vocabulary_.default_of(which));
        std::ranges::copy(keys.cycle_model().exit_rates, &base(type, behavior::phase_exit));
        if (keys.volume.law != VolumeLaw::compartments) base(type, behavior::apoptosis) = 0;
        const auto assign = [&](const std::string& key, const std::string& name, Quantity& value) {
            looking_up(problems_, path + key, [&] {
                for (const int which : vocabulary_.behaviors(name)) {
                    base(type, which) = behavior_value(value, which);
                    named_.emplace(type, which);
                }
            });
        };
        for (const auto& [name, value] : keys.custom) {
            Quantity bare{value, own_unit};
            assign(".custom." + name, "custom:" + name, bare);
        }
        for (auto& [name, value] : keys.set) assign(".set." + name, name, value);
        for (const std::string& name : keys.conserved) {
            looking_up(problems_, path + ".conserved", [&] {
                const int which = vocabulary_.behaviors("custom:" + name)[0];
                model_.conserved[which - number_.custom(0)] = 1;
                give_column(which);
            });
        }
        for (std::size_t i = 0; i < keys.rules.size(); ++i)
            looking_up(problems_, fmt::format("{}.rules[{}]", path, i), [&] { add_rule(type, keys.rules[i]); });
    }

    using RulesByBehavior = std::map<int, std::vector<const StatedRule*>>;

    /// The order matters where one rule sets a custom variable and another reads it. PhysiCell takes the behaviors as
    /// the rules first name them. We set each variable before it is read, so that the order of the rows is free.
    std::vector<int> order_of(const RulesByBehavior& by_behavior) const {
        std::vector<int> order;
        std::set<int> seen;
        const std::function<void(int)> visit = [&](int which) {
            if (!by_behavior.contains(which) || !seen.insert(which).second) return;
            std::set<int> inputs;
            for (const StatedRule* stated : by_behavior.at(which)) {
                const Signal& signal = stated->rule.signal;
                if (signal.kind == Signal::custom) inputs.insert(number_.custom(signal.index));
            }
            std::ranges::for_each(inputs, visit);
            order.push_back(which);
        };
        for (const auto& [which, rules] : by_behavior) visit(which);
        if (setup_.conventions) std::ranges::sort(order, {}, [&](int which) { return by_behavior.at(which).front(); });
        return order;
    }

    void add_responses(int type) {
        RulesByBehavior by_behavior;
        for (const StatedRule& stated : stated_) {
            if (stated.type == type) by_behavior[stated.behavior].push_back(&stated);
        }
        model_.types[type].first_response = static_cast<int>(model_.responses.size());
        for (const int which : order_of(by_behavior)) {
            Response response{which, static_cast<int>(model_.rules.size()), 0, 0, 0, false};
            Extent up;
            Extent down;
            for (const StatedRule* stated : by_behavior[which]) {
                model_.rules.push_back(stated->rule);
                Extent& saturations = stated->rule.increases ? up : down;
                if (model_.before_1_14) saturations = {};  // the last rule's holds
                saturations += stated->saturation;
                response.applies_to_dead = response.applies_to_dead || stated->rule.applies_to_dead;
            }
            const double usual = base(type, which);  // which competes only where rules pull both ways
            const bool competes = !up.empty() && !down.empty() && !model_.before_1_14;
            response.highest = up.empty() || competes ? std::max(up.high, usual) : up.high;
            response.lowest = down.empty() || competes ? std::min(down.low, usual) : down.low;
            response.end_rule = static_cast<int>(model_.rules.size());
            model_.responses.push_back(response);
            give_column(which);
            if (which < behavior::apoptosis && which >= model_.types[type].phases)
                log_.warn("a rule for the {} of {} has no effect: its cycle lacks that phase.",
                          vocabulary_.behavior_name(which), vocabulary_.types()[type]);
        }
        model_.types[type].end_response = static_cast<int>(model_.responses.size());
    }

    void add_plugin(int type) {
        const std::optional<Plugin>& code = setup_.types[type].second.plugin;
        if (!code) return;
        CompiledPlugin plugin{type, *code, {}, {}};
        const auto hand_over = [&](const std::string& name, const Extent& range) {
            const std::vector<int> named = vocabulary_.behaviors(name);
            if (named.size() > 1) throw InputError("\"{}\" is several behaviors. Name each.", name);
            const int which = named[0];
            const auto is_its = [&](const StatedRule& stated) {
                return stated.type == type && stated.behavior == which;
            };
            if (std::ranges::any_of(stated_, is_its))
                throw InputError("both it and a rule set \"{}\". Remove the rule.", name);
            for (const double bound : {range.low, range.high}) {
                vocabulary_.check_value(which, bound);
                reached_.push_back({type, which, bound});
            }
            named_.emplace(type, which);
            give_column(which);
            plugin.columns.push_back(model_.column[which]);
        };
        looking_up(problems_, path_of(type) + ".plugin", [&] {
            const PluginTable& table = code->table();
            for (const std::string& name : code->state_names()) hand_over("custom:" + name, {0, 0});
            for (const auto& [name, lowest, highest] : std::span(table.behaviors, table.behavior_count)) {
                if (!(lowest < highest))
                    throw InputError("\"{}\" needs a lowest and a higher value, as in {{\"{}\", 0, 1}}.", name, name);
                hand_over(name, {lowest, highest});
            }
            for (const char* name : std::span(table.signals, table.signal_count))
                plugin.signals.push_back(vocabulary_.signal(name));
            model_.plugins.push_back(std::move(plugin));
        });
    }

    /// What a type's rules and its plug-in read. Reading the neighbors is like counting them.
    std::vector<Signal> signals_of(int type) const {
        std::vector<Signal> signals;
        for (const StatedRule& stated : stated_) {
            if (stated.type == type) signals.push_back(stated.rule.signal);
        }
        for (const CompiledPlugin& plugin : model_.plugins) {
            if (plugin.type != type) continue;
            signals.insert(signals.end(), plugin.signals.begin(), plugin.signals.end());
            if (plugin.reads_neighbors()) signals.push_back({Signal::live_contact, 0});
        }
        return signals;
    }

    void choose_motility(int type) {
        bool asked = named_.contains({type, behavior::speed});
        for (int i = 0; i < number_.substances; ++i)
            asked = asked || named_.contains({type, number_.of(behavior::chemotaxis, i)});
        std::optional<bool>& enabled = setup_.types[type].second.motility.enabled;
        enabled = model_.types[type].motile = enabled.value_or(asked);
        model_.columns.motility = model_.columns.motility || *enabled;
    }

    /// The values that each behavior can take, in any cell.
    void find_ranges() {
        ranges_.resize(number_.behaviors());
        listed_.resize(number_.behaviors());
        for (std::size_t i = 0; i < model_.base.size(); ++i) ranges_[i % ranges_.size()] += model_.base[i];
        for (const Reached& reached : reached_) ranges_[reached.behavior] += reached.value;
        for (const Group& group : model_.groups) {
            for (std::size_t i = 0; i < group.values.size(); ++i)
                listed_[group.behaviors[i % group.behaviors.size()]] += group.values[i];
        }
        for (std::size_t which = 0; which < ranges_.size(); ++which) ranges_[which] += listed_[which];
    }
    bool varies(int which) const { return ranges_[which].low != ranges_[which].high; }
    /// In a cell of one type. A file of cells counts for all types.
    double highest(int type, int which) {
        double most = base(type, which);
        for (const Reached& reached : reached_) {
            if (reached.type == type && reached.behavior == which) most = std::max(most, reached.value);
        }
        return std::max(most, listed_[which].high);
    }
    Extent over_types(behavior::OfType which) const {
        Extent all;
        for (int type = 0; type < number_.types; ++type) all += ranges_[number_.of(which, type)];
        return all;
    }

    double largest_radius() const {
        double volume = 0;
        for (const CellType& type : model_.types) volume = std::max(volume, type.volume());
        for (const Group& group : model_.groups) {
            volume = std::max(volume, group.sites.volume);
            for (const ListedCell& cell : group.listed) volume = std::max(volume, cell.volume);
        }
        return radius_of(volume);
    }

    void choose_law() {
        const TypeKeys::Force* first = nullptr;
        model_.uniform_traits = true;
        for (const auto& [name, keys] : setup_.types) {
            const TypeKeys::Force& force = keys.force;
            if (force.law == Law::none) model_.uniform_traits = false;
            if (force.law == Law::none) continue;
            if (first == nullptr) first = &force;
            if (force.law != first->law || force.cutoff != first->cutoff || force.stiffness != first->stiffness)
                problems_.add(
                    "type." + name + ".force",
                    "has another law, cutoff or stiffness than a type before it. Types share these, or have \"none\".");
        }
        if (first == nullptr) return;
        model_.law = first->law;
        model_.cuts_off = first->cutoff == TypeKeys::Force::Cutoff::largest_diameter;
        const Extent affinity = over_types(behavior::affinity);
        const double repulsion = ranges_[behavior::repulsion].high;
        const double adhesion = ranges_[behavior::adhesion].high;
        const double distance = ranges_[behavior::adhesion_distance].high;
        model_.affinities = model_.law == Law::quadratic && (affinity.low != 1 || affinity.high != 1);
        model_.uniform_traits =
            model_.uniform_traits && model_.law == Law::quadratic && !model_.affinities && distance > 0;
        // A state from another run may hold other values in a column.
        for (const int which : {behavior::repulsion, behavior::adhesion, behavior::adhesion_distance})
            model_.uniform_traits = model_.uniform_traits && !varies(which) && model_.column[which] < 0;

        // 32 bits hold the sum of 128 of the strongest terms.
        const double strongest = model_.law == Law::quadratic ? std::max(repulsion, adhesion * affinity.high)
                                 : model_.law == Law::cortex  ? 16 * (largest_radius() + cortex_thickness)
                                                              : 2 * largest_radius() * *first->stiffness;
        if (strongest > 1e12) problems_.add("type", "has forces of more than 1e12 um/min.");
        model_.forces = {std::ldexp(1.0F, 23 - std::ilogb(std::clamp(strongest, 8.0, 1e12))),
                         static_cast<float>(repulsion),
                         static_cast<float>(adhesion),
                         static_cast<float>(1 / distance),
                         static_cast<float>(first->stiffness.value_or(0)),
                         std::numeric_limits<float>::infinity()};
    }

    void find_abilities() {
        const auto can_be = [&](int which) { return ranges_[which].high > 0; };
        model_.transforms = over_types(behavior::transform).high > 0;
        std::vector<int> assaults{behavior::eat_apoptotic, behavior::eat_necrotic};
        for (int type = 0; type < number_.types; ++type)
            assaults.insert(assaults.end(), {number_.of(behavior::eat, type), number_.of(behavior::attack, type)});
        for (int type = 0; type < number_.types; ++type) {
            const auto can_do = [&](int which) { return highest(type, which) > 0; };
            model_.types[type].may_eat_or_attack = std::ranges::any_of(assaults, can_do);
            model_.contact_events = model_.contact_events || model_.types[type].may_eat_or_attack;
        }
        model_.columns.damage = model_.contact_events || can_be(behavior::damage_rate);
        for (int type = 0; type < number_.types; ++type) {
            for (const Signal& signal : signals_of(type)) {
                model_.senses_contact = model_.senses_contact || signal.counts_contacts();
                model_.columns.damage =
                    model_.columns.damage || (signal.kind >= Signal::damage && signal.kind <= Signal::attacking);
            }
        }
        const auto is_special = [](const CellType& type) {
            return !type.pushes || type.step_length > 0 || type.step_cube > 0;
        };
        model_.passive = model_.law != Law::cortex && !model_.soft_wall && !model_.columns.motility &&
                         !model_.contact_events && ranges_[behavior::movable].low >= 0.5 &&
                         std::ranges::none_of(model_.types, is_special);
        double sensing = 0;
        bool by_adhesion = false;
        const bool contacts = model_.senses_contact || model_.contact_events;
        for (int index = 0; index < number_.types; ++index) {
            const CellType& type = model_.types[index];
            const bool uses =
                type.may_eat_or_attack || std::ranges::any_of(signals_of(index), &Signal::counts_contacts);
            sensing = std::max(sensing, contacts ? type.sensing_radius : 0);
            by_adhesion = by_adhesion || (uses && type.sensing_radius == 0);
        }
        model_.range = {model_.law, by_adhesion, static_cast<float>(sensing / 2)};
        const double reach =
            2 * model_.range.of(static_cast<float>(largest_radius()), ranges_[behavior::adhesion_distance].high);
        for (int axis = 0; model_.space.is_periodic() && axis < model_.space.dimensions; ++axis) {
            if (model_.space.side(axis) > 2 * reach) continue;
            return problems_.add(
                "domain", "is periodic, so each side must be longer than twice the cells' reach of {:.4g} um.", reach);
        }
    }

    void find_fastest_rates() {
        using namespace behavior;
        FastestRates& fastest = model_.fastest;
        fastest.events = std::max(
            {ranges_[apoptosis].high, ranges_[necrosis].high, ranges_[repair_rate].high, over_types(transform).high});
        fastest.renewal = ranges_[repair_rate].high;
        for (int index = 0; index < number_.types; ++index) {
            const CellType& type = model_.types[index];
            const auto fastest_exit = [&](int phase) { return highest(index, phase_exit + phase); };
            fastest.renewal = std::max(fastest.renewal, multiplication_rate(type, fastest_exit));
            double& cycle = type.phases == 1 ? fastest.events : fastest.phases;
            for (int phase = 0; phase < type.phases; ++phase) cycle = std::max(cycle, fastest_exit(phase));
            for (const double duration : {type.apoptosis_duration, type.lysed_duration}) {
                if (duration > 0) fastest.phases = std::max(fastest.phases, 1 / duration);
            }
            for (const auto& [fluid, nuclear, cytoplasm] : type.rates)
                fastest.volumes = std::max({fastest.volumes, fluid, nuclear, cytoplasm});
            if (type.pushes && model_.law == Law::quadratic)
                fastest.stiffness = std::max(fastest.stiffness, highest(index, repulsion) / radius_of(type.volume()));
        }
    }

    /// PhysiCell's is 1e-16, which suits levels near 1. Ours shrinks with levels that a case states in a small unit.
    void find_gradient_floor() {
        double scale = 1;
        for (int i = 0; i < number_.substances && !setup_.conventions; ++i) {
            const SubstanceKeys& keys = setup_.substances[i].second;
            double level =
                std::max(keys.initial, ranges_[number_.of(behavior::net_export, i)].high / model_.space.voxel_volume());
            for (int face = 0; face < 6; ++face) level = std::max(level, keys.dirichlet.on(face).value_or(0));
            for (int type = 0; type < number_.types; ++type) {
                if (highest(type, number_.of(behavior::secretion, i)) > 0)
                    level = std::max(level, highest(type, number_.of(behavior::secretion_target, i)));
            }
            if (level > 0) scale = std::min(scale, level);
        }
        model_.gradient_floor = 1e-16 * scale;
    }

    AgentsCase& setup_;
    CompiledModel& model_;
    const Vocabulary& vocabulary_;
    const Numbering& number_;
    Problems& problems_;
    Log& log_;
    std::vector<StatedRule> stated_;
    std::vector<Reached> reached_;
    std::set<std::pair<int, int>> named_;  // the types and behaviors that the case speaks of
    std::vector<Extent> ranges_;
    std::vector<Extent> listed_;  // in the files of cells alone
};

}  // namespace

void compile_biology(AgentsCase& setup, Problems& problems, Log& log) { BiologyCompiler(setup, problems, log).run(); }

}  // namespace vivace::agents
