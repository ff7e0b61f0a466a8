#include "vivace/core/error.hpp"
#include "vivace/models/agents/setup/compile.hpp"
#include "vivace/models/agents/setup/tables.hpp"

namespace vivace::agents {
namespace {

Vocabulary vocabulary_of(const AgentsCase& setup) {
    std::vector<std::string> substances;
    std::vector<std::string> types;
    std::vector<std::string> customs;
    for (const auto& [name, keys] : setup.substances) substances.push_back(name);
    for (const auto& [name, keys] : setup.types) {
        types.push_back(name);
        for (const auto& [variable, value] : keys.custom) {
            if (std::ranges::find(customs, variable) == customs.end()) customs.push_back(variable);
        }
    }
    return {substances, types, customs, setup.compiled.before_1_14};
}

void shape_sites(const GroupKeys& keys, const Space& space, Sites& sites) {
    using Shape = Sites::Shape;
    if (const auto& ball = keys.ball) {
        sites.center = point_of(ball->center);
        sites.half[0] = ball->radius;
        sites.shape = ball->count ? Shape::random_ball : Shape::lattice_ball;
        sites.spacing = ball->spacing.value_or(0);
        const int across = ball->count ? 0 : 2 * static_cast<int>(ball->radius / sites.spacing * (1 + 1e-12)) + 1;
        sites.lattice = {across, across, space.dimensions == 3 ? across : 1};
        sites.count = ball->count ? *ball->count : Box{{}, sites.lattice}.size();
    } else if (const auto& lattice = keys.lattice) {
        sites.shape = Shape::lattice;
        sites.center = point_of(lattice->center);
        sites.lattice = {lattice->count[0], lattice->count[1], lattice->count.size() > 2 ? lattice->count[2] : 1};
        sites.spacing = lattice->spacing;
        sites.jitter = lattice->jitter;
        sites.residues = lattice->disorder == LatticeKeys::Disorder::residues;
        sites.count = Box{{}, sites.lattice}.size();
    } else {
        const Vec3 low = keys.random_box->min ? point_of(*keys.random_box->min) : space.low;
        const Vec3 high = keys.random_box->max ? point_of(*keys.random_box->max) : space.high;
        sites.shape = Shape::random_box;
        sites.center = 0.5 * (low + high);
        sites.half = 0.5 * (high - low);
        sites.count = keys.random_box->count;
    }
}

}  // namespace

void looking_up(Problems& problems, const std::string& key, const std::function<void()>& look_up) {
    try {
        look_up();
    } catch (const InputError& error) {
        problems.add(key, "is wrong: {}", error.what());
    }
}

void compile_groups(AgentsCase& setup, Problems& problems, Log& log) {
    CompiledModel& model = setup.compiled;
    model.vocabulary = vocabulary_of(setup);
    std::vector<int> type_ids;
    for (const auto& [name, keys] : setup.types) {
        const int id = keys.id.value_or(static_cast<int>(type_ids.size()));
        if (std::ranges::count(type_ids, id) > 0)
            problems.add("type." + name, "has the id {}, as another type does.", id);
        type_ids.push_back(id);
    }
    std::uint64_t next_id = 0;
    for (const GroupKeys& keys : setup.groups) {
        const std::string path = fmt::format("cells[{}]", model.groups.size());
        ListedCell usual{{},
                         type_ids.size() == 1 ? 0 : -1,
                         keys.diameter ? ball_factor * cube(*keys.diameter / 2) : keys.volume.value_or(0)};
        if (keys.type) looking_up(problems, path + ".type", [&] { usual.type = model.vocabulary.type(*keys.type); });
        if (usual.type < 0 && !keys.type && !keys.file) problems.add(path, "needs a type.");
        Group& group = model.groups.emplace_back(
            keys.file ? read_cells(*keys.file, model.vocabulary, type_ids, usual, log) : Group());
        for (std::size_t i = 0; keys.points && i < keys.points->size(); ++i)
            group.listed.emplace_back(usual).x = point_of((*keys.points)[i]);

        Sites& sites = group.sites;
        sites.shape = Sites::Shape::list;
        sites.count = group.listed.size();
        sites.first_id = next_id;
        sites.type = usual.type;
        sites.volume = usual.volume;
        if (!keys.file && !keys.points) shape_sites(keys, model.space, sites);
        next_id += sites.count;
        if (model.space.dimensions == 2 && sites.lattice[2] > 1)
            problems.add(path + ".lattice.count", "has several layers, but the case is 2-D.");

        // From a sample of the sites, if they are many.
        const std::uint64_t samples = std::min<std::uint64_t>(sites.count, 200'003);
        double held = 0;
        double outside = 0;
        for (std::uint64_t k = 0; k < samples; ++k) {
            ListedCell cell{};
            if (!group.on_host().cell_at(sites.sample(k, samples), model.space, setup.seed, cell)) continue;
            held += 1, outside += model.space.holds(cell.x) ? 0 : 1;
        }
        model.initial_cells +=
            held > 0 ? std::round(held / static_cast<double>(samples) * static_cast<double>(sites.count)) : 0;
        if (outside > 0 && model.space.bounds != Bounds::open) {
            log.warn("{:.3g}% of {} start outside the domain, and will be {}.", 100 * outside / held, path,
                     model.space.bounds == Bounds::wall ? "moved to its faces" : "removed");
        }
        const auto is_off_plane = [&](const ListedCell& cell) {
            return cell.x[2] < model.space.low[2] || cell.x[2] > model.space.high[2];
        };
        if (model.space.dimensions == 2 && std::ranges::any_of(group.listed, is_off_plane))
            log.warn("the case is 2-D, so the z of {} is ignored.", path);
    }
}

}  // namespace vivace::agents
