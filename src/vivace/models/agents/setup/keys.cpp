#include "vivace/models/agents/setup/keys.hpp"

#include <bit>
#include <cmath>

namespace vivace::agents {
namespace {

bool check_point(Problems& problems, std::string_view key, const std::vector<double>& coordinates) {
    if (coordinates.size() == 2 || coordinates.size() == 3) return true;
    problems.add(key, "must list 2 or 3 coordinates, not {}.", coordinates.size());
    return false;
}

constexpr double farthest = 1e7;  // um

}  // namespace

Vec3 point_of(const std::vector<double>& coordinates) {
    return {coordinates[0], coordinates[1], coordinates.size() > 2 ? coordinates[2] : 0};
}

int multiple_of(double whole, double part) {
    const double ratio = std::round(whole / part);
    return ratio < 1e9 && std::abs(ratio * part - whole) <= 1e-9 * whole ? static_cast<int>(ratio) : 0;
}

int largest_divisor(int whole, double most) {
    int divisor = static_cast<int>(std::clamp<double>(most * (1 + 1e-9), 1, whole));
    while (whole % divisor != 0) --divisor;
    return divisor;
}

void DomainKeys::declare(Keys& keys) {
    keys.add("min", min, "The low corner: x, y and z, or x and y for a 2-D case.")
        .unit("um")
        .at_least(-farthest)
        .required();
    keys.add("max", max, "The high corner.").unit("um").at_most(farthest).required();
    keys.add("voxel", voxel, "The edge of the substances' voxels.").unit("um").above(0);
    keys.add("dimensions", dimensions, "By default 2 if the domain is one voxel thick along z.").at_least(2).at_most(3);
    keys.add("thickness", thickness,
             "Of the layer that the substances fill in a 2-D case; by default the voxel's edge.")
        .unit("um")
        .above(0);
    keys.add("bounds", bounds, "At a face a cell stops, comes in on the other side, goes on, or is removed.")
        .choices({"wall", "periodic", "open", "absorb"});
    keys.add("soft_wall", soft_wall, "Whether a face pushes back the cells that touch it.");
    keys.add("boxes", boxes, "How space is cut for the ranks; by default one box each. It never changes the result.")
        .choices({"auto"})
        .at_least(1)
        .at_most(1024);
}

void DomainKeys::check(Problems& problems) {
    if (!check_point(problems, "min", min)) return;
    if (max.size() != min.size()) return problems.add("max", "must list as many coordinates as min.");
    space = {.low = point_of(min),
             .high = point_of(max),
             .voxel = voxel,
             .voxels = {},
             .dimensions = 3,
             .bounds = bounds,
             .voxel_depth = thickness.value_or(voxel)};
    if (min.size() == 2) {
        space.low[2] = -voxel / 2;
        space.high[2] = voxel / 2;
    }
    for (int axis = 0; axis < 3; ++axis) {
        const double voxels = std::ceil(space.side(axis) / voxel * (1 - 1e-12));
        if (space.side(axis) <= 0) return problems.add("max", "must be above min along {}.", "xyz"[axis]);
        if (voxels > 1e6)
            return problems.add("voxel", "gives {:.3g} voxels along {}; the most is a million.", voxels, "xyz"[axis]);
        if (space.is_periodic() && space.side(axis) > 30000)
            return problems.add("max", "makes a periodic side longer than 30 mm.");
        space.voxels[axis] = static_cast<int>(voxels);
    }
    dimensions = space.dimensions = dimensions.value_or(space.voxels[2] == 1 ? 2 : 3);
    if (space.dimensions == 2 && space.voxels[2] > 1) problems.add("dimensions", "is 2, so z must span one voxel.");
    if (thickness && space.dimensions == 3) problems.add("thickness", "is only for a 2-D case.");
    if (soft_wall && space.is_periodic()) problems.add("soft_wall", "makes no sense with periodic bounds.");
}

void TimeKeys::declare(Keys& keys) {
    keys.add("end", end, "When the run ends.").unit("min").above(0).required();
    keys.add("step", step,
             "Of the mechanics. Left out, it is shortened for very small or stiff cells, and very fast cycles.")
        .unit("min")
        .above(0);
    keys.add("diffusion_step", diffusion_step,
             "Of the lod and explicit solvers; it divides the step. By default about 0.01.")
        .unit("min")
        .above(0);
    keys.add("phenotype_step", phenotype_step,
             "Of rules, volumes, cycles and death; a multiple of the step. By default up to 6, and short enough for "
             "the fastest rate; or the step itself if no "
             "type has compartments.")
        .unit("min")
        .above(0);
}

void TimeKeys::check(Problems& problems) {
    step_is_stated = problems.given("step");
    if (diffusion_step && multiple_of(step, *diffusion_step) == 0)
        problems.add("diffusion_step", "must go into the step of {} min a whole number of times.", step);
    if (phenotype_step && multiple_of(*phenotype_step, step) == 0)
        problems.add("phenotype_step", "must be a multiple of the step of {} min.", step);
    if (end / step > 4e9) problems.add("end", "is more than four billion steps away.");
}

void DirichletKeys::declare(Keys& keys) {
    keys.add("all", all, "On every face that has no value of its own.").at_least(0);
    for (int face = 0; face < 6; ++face) keys.add(face_names[face], faces[face], "On this face.").at_least(0);
    keys.add("drug", drug,
             "A [[drug]] whose plasma level multiplies these values. Alone, it is the value on all faces.");
    keys.add("per_micromolar", per_micromolar,
             "The level that 1 uM of that drug is. By default the substance's unit says.")
        .above(0);
}

std::optional<double> DirichletKeys::on(int face) const {
    if (faces[face] || all) return faces[face] ? faces[face] : all;
    const bool none = std::ranges::none_of(faces, [](const auto& value) { return value.has_value(); });
    return drug && none ? std::optional(1.0) : std::nullopt;
}

void SubstanceKeys::declare(Keys& keys) {
    keys.add("diffusion", diffusion, "The diffusion coefficient.").unit("um^2/min").at_least(0).required().changeable();
    keys.add("decay", decay, "The rate of decay.").unit("1/min").at_least(0).changeable();
    keys.add("initial", initial, "The level everywhere at the start.").at_least(0);
    keys.add("unit", unit, "Of its levels. A drug's plasma level is converted to it.");
    keys.add("dirichlet", dirichlet, "The level held in the outermost voxels. Nothing crosses the other faces.")
        .shorthand("all")
        .changeable();
    keys.add("solver", solver, "Backward Euler; BioFVM's split steps; or forward Euler.")
        .choices({"implicit", "lod", "explicit"});
    keys.add("step", step, "Of the implicit solver; a multiple of time.step. By default the phenotype step.")
        .unit("min")
        .above(0);
}

void BallKeys::declare(Keys& keys) {
    keys.add("radius", radius, "Within which the centers lie.").unit("um").at_least(0).at_most(farthest).required();
    keys.add("spacing", spacing, "Of a cubic lattice with a site at the center.").unit("um").above(0);
    keys.add("count", count, "Of cells at random places, in place of a lattice.").at_least(0);
    keys.add("center", center, "Of the ball.").unit("um").at_least(-farthest).at_most(farthest);
}

void BallKeys::check(Problems& problems) const {
    check_point(problems, "center", center);
    if (spacing.has_value() == count.has_value()) problems.add("", "needs either a spacing or a count.");
    if (spacing && radius / *spacing > 2e5) problems.add("spacing", "is far too small for this radius.");
}

void LatticeKeys::declare(Keys& keys) {
    keys.add("count", count, "Of sites along 2 or 3 axes.").at_least(1).at_most(1e6).required();
    keys.add("spacing", spacing, "Between sites.").unit("um").above(0).at_most(1e4).required();
    keys.add("center", center, "Of the block.").unit("um").at_least(-farthest).at_most(farthest);
    keys.add("jitter", jitter, "How far a cell may lie from its site along each axis.")
        .unit("um")
        .at_least(0)
        .at_most(1e4);
    keys.add("disorder", disorder,
             "What the jitter is drawn from: the seed, or a fixed formula that other programs can repeat.")
        .choices({"random", "residues"});
}

void LatticeKeys::check(Problems& problems) const {
    check_point(problems, "center", center);
    if (count.size() != 2 && count.size() != 3) problems.add("count", "must list 2 or 3 numbers.");
}

void RandomBoxKeys::declare(Keys& keys) {
    keys.add("count", count, "Of cells.").at_least(0).required();
    keys.add("min", min, "The low corner; by default the domain's.").unit("um").at_least(-farthest).at_most(farthest);
    keys.add("max", max, "The high corner; by default the domain's.").unit("um").at_least(-farthest).at_most(farthest);
}

void RandomBoxKeys::check(Problems& problems) const {
    if (min) check_point(problems, "min", *min);
    if (max) check_point(problems, "max", *max);
}

void GroupKeys::declare(Keys& keys) {
    keys.add("type", type, "Of these cells. It may be left out if there is one type, or if the file names them.");
    keys.add("file", file, "A cells.csv as PhysiCell reads it.");
    keys.add("ball", ball, "A ball of cells, or in 2-D a disc.");
    keys.add("lattice", lattice, "A block of cells.");
    keys.add("random_box", random_box, "Cells at random places in a box.");
    keys.add("points", points, "A cell at each of these.").unit("um").at_least(-farthest).at_most(farthest);
    keys.add("volume", volume, "Of each, in place of the type's.").unit("um^3").above(0).at_most(1e11);
    keys.add("diameter", diameter, "Of each, in place of the type's.").unit("um").above(0).at_most(5000);
}

void GroupKeys::check(Problems& problems) const {
    if (std::ranges::count(std::array{!file, !ball, !lattice, !random_box, !points}, false) != 1)
        problems.add("", "needs exactly one of file, ball, lattice, random_box and points.");
    if (volume && diameter) problems.add("diameter", "cannot be given along with a volume.");
    for (std::size_t i = 0; points && i < points->size(); ++i)
        check_point(problems, fmt::format("points[{}]", i), (*points)[i]);
}

void NumericsKeys::declare(Keys& keys) {
    keys.add("tolerance", tolerance,
             "Of an implicit solve, as a share of the highest level. By default 1e-4 if fast, and 1e-8 for reference.")
        .at_least(1e-12)
        .below(1);
    keys.add("rules_first", rules_first,
             "Apply the rules before a change of type is drawn, not one phenotype step earlier as PhysiCell does. "
             "Exponential chances always do.");
    keys.add("chances", chances,
             "Of a death, a change of type or a phase's end in a step: k dt, or those of continuous time. By default "
             "linear if the case states the phenotype's step.")
        .choices({"linear", "exponential"});
}

void AgentsOutput::declare(Keys& keys) {
    TimedOutput::declare(keys);
    keys.add("fields", substances, "The substances that each frame holds; by default all.").or_single();
    declare_frames(keys);
    keys.add("cells", cells,
             "At which outputs every cell is written. \"some\" is all of them up to 100,000 cells, and fewer as the "
             "tissue outgrows that. It is the default up to 100,000 initial cells, or \"all\" if `every` is given; "
             "\"last\" is up to 2 million.")
        .choices({"all", "some", "last", "none"});
}

bool AgentsOutput::writes_cells(std::size_t output, double count) const {
    constexpr double most_at_each = 1e5;  // with which fifty outputs keep the budget
    const std::size_t period = std::bit_ceil(static_cast<std::size_t>(std::ceil(count / most_at_each)));
    return cells == Snapshots::all || (cells == Snapshots::some && output % period == 0);
}

}  // namespace vivace::agents
