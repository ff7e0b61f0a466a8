#include <nlohmann/json.hpp>

#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/agents/setup/compilation.hpp"

namespace vivace::agents {
namespace {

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

/// The types' numbers in a cells.csv.
std::vector<int> type_ids_of(const Parameters& parameters, Problems& problems) {
    std::vector<int> type_ids;
    for (const auto& [name, keys] : parameters.types) {
        const int id = keys.id.value_or(static_cast<int>(type_ids.size()));
        if (std::ranges::count(type_ids, id) > 0)
            problems.add("type." + name, "has the id {}, as another type does.", id);
        type_ids.push_back(id);
    }
    return type_ids;
}

std::shared_ptr<const ListedCells> list_of(const GroupKeys& keys, const ListedCell& usual,
                                           const std::vector<int>& type_ids, const Compilation& compilation) {
    if (keys.file) {
        const Vocabulary& vocabulary = compilation.model.vocabulary;
        const Json key = Json::array({keys.file->string(), vocabulary.key(), type_ids, usual.type, usual.volume});
        InputCache::Files others;
        return shared_input(compilation.context, key, others, [&] {
            return read_cells(*keys.file, vocabulary, type_ids, usual, compilation.context.log);
        });
    }
    auto list = std::make_shared<ListedCells>();
    for (std::size_t i = 0; keys.points && i < keys.points->size(); ++i)
        list->cells.emplace_back(usual).x = point_of((*keys.points)[i]);
    return list;
}

/// Counts a group's cells, from a sample of the sites if they are many. Warns of those that lie outside the domain.
double count_cells(const Group& group, const std::string& path, const CompiledModel& model, Log& log) {
    const Space& space = model.space;
    const Sites sites = group.on_host();
    const std::uint64_t samples = std::min<std::uint64_t>(sites.count, 200'003);
    double held = 0;
    double outside = 0;
    for (std::uint64_t k = 0; k < samples; ++k) {
        ListedCell cell{};
        if (!sites.cell_at(sites.sample(k, samples), space, model.seed, cell)) continue;
        held += 1;
        outside += space.holds(cell.x) ? 0 : 1;
    }
    if (outside > 0 && space.bounds != Bounds::open) {
        log.warn("{:.3g}% of {} start outside the domain, and will be {}.", 100 * outside / held, path,
                 space.bounds == Bounds::wall ? "moved to its faces" : "removed");
    }
    const auto is_off_plane = [&](const ListedCell& cell) {
        return cell.x[2] < space.low[2] || cell.x[2] > space.high[2];
    };
    if (space.dimensions == 2 && std::ranges::any_of(group.list->cells, is_off_plane))
        log.warn("the case is 2-D, so the z of {} is ignored.", path);
    return held > 0 ? std::round(held / static_cast<double>(samples) * static_cast<double>(sites.count)) : 0;
}

}  // namespace

void compile_groups(Compilation& compilation) {
    CompiledModel& model = compilation.model;
    Problems& problems = compilation.problems;
    const std::vector<int> type_ids = type_ids_of(compilation.parameters, problems);
    std::uint64_t next_id = 0;
    for (const GroupKeys& keys : compilation.parameters.groups) {
        const std::string path = fmt::format("cells[{}]", model.groups.size());
        ListedCell usual{.x = {},
                         .type = type_ids.size() == 1 ? 0 : -1,
                         .volume = keys.diameter ? ball_factor * cube(*keys.diameter / 2) : keys.volume.value_or(0)};
        if (keys.type) compilation.looking_up(path + ".type", [&] { usual.type = model.vocabulary.type(*keys.type); });
        if (usual.type < 0 && !keys.type && !keys.file) problems.add(path, "needs a type.");

        Group& group = model.groups.emplace_back();
        group.list = list_of(keys, usual, type_ids, compilation);
        Sites& sites = group.sites;
        sites.shape = Sites::Shape::list;
        sites.count = group.list->cells.size();
        sites.first_id = next_id;
        sites.type = usual.type;
        sites.volume = usual.volume;
        if (!keys.file && !keys.points) shape_sites(keys, model.space, sites);
        next_id += sites.count;
        if (model.space.dimensions == 2 && sites.lattice[2] > 1)
            problems.add(path + ".lattice.count", "has several layers, but the case is 2-D.");
        model.initial_cells += count_cells(group, path, model, compilation.context.log);
    }
}

}  // namespace vivace::agents
