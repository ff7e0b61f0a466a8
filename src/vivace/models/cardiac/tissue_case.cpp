#include "vivace/models/cardiac/tissue_case.hpp"

#include <limits>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/generate.hpp"
#include "vivace/models/cardiac/sites.hpp"
#include "vivace/models/cardiac/tissue_simulation.hpp"

namespace vivace::cardiac {
namespace {

/// A few cells are quicker on a CPU than on a GPU, and give the same bits there.
void prepace(Membranes& tissue, const Prepacing& pacing, const Context& context) {
    Membranes cells;
    for (const Membranes::Class& kind : tissue.classes) cells.classes.push_back({kind.cell, kind.initial, {0}});
    cells.stimuli = {pacing};
    cells.numerics = {tissue.numerics.method, tissue.numerics.precision, 1};
    cells.dt = tissue.dt;
    context.log.note("pre-pacing for {} beats", pacing.beats);
    const auto paced = make_single_cells(cells, {Device::cpu(), serial(), context.log});
    const double end = pacing.beats * pacing.period;
    while (paced->steps() < step_at(end, cells.dt)) paced->advance(end);
    for (std::size_t region = 0; region < tissue.classes.size(); ++region) {
        tissue.classes[region].initial = paced->cell(region);
        if (paced->activations()[region] >= pacing.beats) continue;
        context.log.warn("only {} of the {} pre-pacing pulses excited the cell of region[{}].",
                         paced->activations()[region], pacing.beats, region);
    }
}

}  // namespace

void TissueCase::declare(Keys& keys) {
    declare_start_from(keys);
    TissueKeys::declare(keys);
}

void TissueCase::check(Problems& problems) {
    settle(accuracy, problems);
    if (start_from && prepacing)
        problems.add("prepacing", "has no effect with start_from, which sets every cell's state; keep one.");
}

MemoryNeed TissueCase::memory_need(double elements, int corners, const Context& context) const {
    const bool volumes = numerics.scheme == Scheme::fv;
    const double share = elements / (volumes || corners == 2 ? 1 : corners == 3 ? 2 : 5) / context.ranks.size();
    const double matrix = 2 + 16 * (numerics.precision == CellNumerics::Precision::single ? 6 : 10);
    // Every rank holds the whole mesh. Its own rows are assembled on the host at 16 bytes an entry.
    return {170 * elements + share * (16 * 16 + matrix),
            share * (matrix + cell_bytes(numerics.precision.value(), maps.beats.value()))};
}

Mesh TissueCase::load_mesh(const Context& context, Plan& plan, Problems& problems) {
    const auto plan_for = [&](double elements, int corners) {
        if (!numerics.scheme) numerics.scheme = corners == 4 ? Scheme::fv : Scheme::fem;
        plan.memory = memory_need(elements, corners, context);
        require_memory(
            context, plan.memory,
            fmt::format("a mesh of {:.3g} elements ({})", elements, mesh.file ? "mesh.file" : "mesh.spacing"));
        if (elements * corners > std::numeric_limits<std::int32_t>::max())
            problems.add("mesh.spacing", "gives more than the 500 million elements allowed.");
        problems.raise();
    };
    if (!mesh.file) {
        output.igb = output.igb.value_or(false);
        plan_for(generated_elements(mesh), mesh.box ? static_cast<int>(mesh.box->size()) + 1 : 4);
        return mesh.box ? generate_box(*mesh.box, mesh.spacing.value())
                        : generate_ventricle(mesh.ventricle.value(), mesh.spacing.value());
    }
    std::error_code unreadable;  // which the reader will explain
    if (const auto bytes = std::filesystem::file_size(*mesh.file, unreadable); !unreadable) {
        require_memory(context, {3 * static_cast<double>(bytes), 0}, "reading " + mesh.file->string());
    }
    MeshFile file = read_mesh(
        *mesh.file, {mesh.tag_array.value_or(""), mesh.fiber_array.value_or(""), mesh.sheet_array.value_or("")});
    plan.inputs = file.files;
    output.igb = output.igb.value_or(file.format == "openCARP");
    if (!mesh.unit && file.unit.empty()) {
        const Bounds bounds = bounds_of(file.mesh.points);
        problems.add("mesh.unit",
                     "is missing. A {} file does not say its unit of length; this mesh is {} of them in size. Add unit "
                     "= \"mm\", \"cm\" or \"um\".",
                     file.format, format_point(bounds.high - bounds.low));
    }
    plan_for(static_cast<double>(file.mesh.elements()), file.mesh.corners);
    mesh.unit = mesh.unit.value_or(file.unit);
    const double millimeters = value_in({1, *mesh.unit}, "mm").value();
    for (Vec3& point : file.mesh.points) point = millimeters * point;
    return std::move(file.mesh);
}

void TissueCase::find_sites(Log& log, Problems& problems) {
    const Bounds bounds = bounds_of(tissue().mesh().points);
    const std::string extent =
        fmt::format("The mesh reaches from {} to {} mm", format_point(bounds.low), format_point(bounds.high));
    for (const Stimulus& stimulus : stimuli) {
        const std::string name = fmt::format("stimulus[{}]", stimulated_.size());
        if (stimulus.start >= time.end)
            log.warn("{} starts at {} ms, which is not before time.end.", name, stimulus.start);
        if (!stimulated_.emplace_back(select_unknowns(tissue(), stimulus)).empty()) continue;
        const bool volumes = numerics.scheme == Scheme::fv;
        const std::string reason =
            stimulus.box || stimulus.ball
                ? fmt::format("{}, and a {} must lie inside.", extent, volumes ? "tetrahedron's center" : "node")
            : stimulus.nodes && volumes ? "With finite volumes, all four nodes of a tetrahedron must be in the file."
                                        : "`vivace inspect` lists a mesh's tags and surfaces.";
        problems.add(name, "selects nothing that conducts. {}", reason);
    }
    for (const Probe& probe : probes) {
        const Vec3& nearest = tissue().positions()[probed_.emplace_back(nearest_unknowns(tissue(), probe.at))[0]];
        if (norm(nearest - probe.at) <= 2 * tissue().mean_edge()) continue;
        log.warn("probe \"{}\" is {:.3g} mm from conducting tissue, and reads it at {}.", probe.name,
                 norm(nearest - probe.at), format_point(nearest));
    }
    if (stimuli.empty() && !start_from) log.warn("the case has no [[stimulus]], so the tissue will stay at rest.");
}

Plan TissueCase::prepare(const Context& context, Problems& problems) {
    Plan plan;
    const Mesh& shape = tissue_.emplace(load_mesh(context, plan, problems), *this, context.device, problems).mesh();
    tissue().warn(context.log);
    find_sites(context.log, problems);

    const Bounds bounds = bounds_of(shape.points);
    plan.sizes = {{"mesh", fmt::format("{} {} and {} nodes, from {} to {} mm, mean edge {:.3g} mm", shape.elements(),
                                       shape.element_kind(), shape.points.size(), format_point(bounds.low),
                                       format_point(bounds.high), tissue().mean_edge())},
                  {"unknowns", std::to_string(tissue().unknowns())},
                  {"steps", std::to_string(step_at(time.end, time.step))}};
    plan.files = {"maps.vtkhdf", "probes.csv", "voltage.igb", "activation.dat"};
    return plan;
}

Membranes TissueCase::membranes(const Context& context) const {
    Membranes result;
    for (const Region& region : regions) result.classes.push_back({region.cell, region.cell.initial_state(), {}});
    result.stimuli.assign(stimuli.begin(), stimuli.end());
    result.cell_class = tissue().regions();
    result.ids = tissue().ids();
    result.mass = tissue().mass();
    result.place = [this](std::int32_t unknown) {
        return fmt::format("in {} {}, at {} mm", numerics.scheme == Scheme::fv ? "element" : "node",
                           tissue().ids()[unknown], format_point(tissue().positions()[unknown]));
    };
    result.numerics = numerics;
    result.dt = time.step;
    result.thresholds = maps;
    result.kept_beats = maps.beats.value();
    if (prepacing) prepace(result, *prepacing, context);

    // Each stimulus splits the classes that it reaches.
    for (std::size_t stimulus = 0; stimulus < stimuli.size(); ++stimulus) {
        std::map<std::uint16_t, std::size_t> split;
        for (const std::int32_t unknown : stimulated_[stimulus]) {
            const auto [child, is_new] = split.emplace(result.cell_class[unknown], result.classes.size());
            if (child->second > std::numeric_limits<std::uint16_t>::max())
                throw InputError("the stimuli and regions overlap in more than 65536 ways.");
            if (is_new)
                result.classes.emplace_back(Membranes::Class(result.classes[child->first])).stimuli.push_back(stimulus);
            result.cell_class[unknown] = static_cast<std::uint16_t>(child->second);
        }
    }
    return result;
}

std::unique_ptr<Job> TissueCase::start(const Context& context) {
    return time_loop(std::make_unique<TissueSimulation>(*this, context), time.end, output, context.ranks);
}

}  // namespace vivace::cardiac
