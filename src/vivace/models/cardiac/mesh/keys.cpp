#include "vivace/models/cardiac/mesh/keys.hpp"

#include "vivace/core/error.hpp"

namespace vivace::cardiac {
namespace {

bool is_length(const std::string& unit) {
    try {
        return value_in({1, unit}, "mm").has_value();
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

void Ventricle::declare(Keys& keys) {
    keys.add("radius", radius, "Of the cavity, where it is widest (z = 0).").unit("mm").above(0);
    keys.add("depth", depth, "From there down to the cavity's apex.").unit("mm").above(0);
    keys.add("wall", wall, "Its thickness.").unit("mm").above(0);
    keys.add("base", base, "The height of the cut.").unit("mm").at_least(0);
    keys.add("helix", helix, "The fibers' angle from the circumference, on the inner and the outer wall.").unit("deg");
}

void Ventricle::check(Problems& problems) const {
    if (base > 0.8 * depth) problems.add("base", "must be at most 0.8 of the depth, or the cavity would close.");
}

void Heart::declare(Keys& keys) {
    keys.add("size", size, "A factor on every length. At 1 it is 55 mm long; an adult's is about 1.6.").above(0);
    keys.add("scar", scar, "False makes all of it healthy.");
    keys.add("border", border, "The width of the border zone around the scar.").unit("mm").at_least(0).at_most(5);
    keys.add("channel", channel, "The width of the channel that winds through the scar; 0 for none.")
        .unit("mm")
        .at_least(0)
        .at_most(6);
}

void MeshKeys::declare(Keys& keys) {
    keys.add("file", file, "An openCARP (.pts), Gmsh (.msh), VTK (.vtk, .vtu) or TetGen (.node) mesh.");
    keys.add("unit", unit, "The file's unit of length, such as \"mm\". Only openCARP files imply one.");
    keys.add("tag_array", tag_array, "The cell array of a VTK file that holds the regions' tags.");
    keys.add("fiber_array", fiber_array, "The one that holds the fibers.");
    keys.add("sheet_array", sheet_array, "The one that holds the sheets' direction.");
    keys.add("box", box, "One length makes a cable, two a sheet, three a slab; from the origin, with tag 1.")
        .unit("mm")
        .above(0)
        .or_single();
    keys.add("ventricle", ventricle,
             "An idealized ventricle. Tags 1, 2 and 3 are the inner, middle and outer third of its wall.");
    keys.add("heart", heart, "Two ventricles with an infarct. Tags: 1 healthy, 2 border zone, 3 scar, 4 channel.");
    keys.add("spacing", spacing, "Between the nodes of a generated mesh.").unit("mm").above(0);
    keys.add("fiber", fiber, "One fiber direction for all elements, in place of the mesh's own. A box's lie along x.");
    keys.add("sheet", sheet, "With it, one sheet direction.");
    keys.add("fiber_turn", fiber_turn,
             "In a slab, the angle through which the fibers turn about z, from its bottom to its top. Midway they lie "
             "along x.")
        .unit("deg");
}

void MeshKeys::check(Problems& problems) {
    if (int{file.has_value()} + int{box.has_value()} + int{ventricle.has_value()} + int{heart.has_value()} != 1) {
        return problems.add("", "needs exactly one of file, box, ventricle and heart.");
    }
    if (box && (box->empty() || box->size() > 3)) problems.add("box", "must list one, two or three lengths.");
    if (!file && !spacing)
        problems.add("spacing", "is missing; a generated mesh needs the distance between its nodes.");
    if (heart && spacing > 2 * heart->size)
        problems.add("spacing", "must be at most {} mm, or this heart's walls would have holes.", 2 * heart->size);
    if (file && spacing) problems.add("spacing", "is for generated meshes; a file's mesh is used as it is.");
    for (const char* key : {"unit", "tag_array", "fiber_array", "sheet_array"}) {
        if (!file && problems.given(key)) problems.add(key, "is for a mesh from a file.");
    }
    if (unit && !is_length(*unit)) problems.add("unit", "must be a unit of length, such as \"mm\", \"cm\" or \"um\".");
    if (fiber_turn && (!box || box->size() != 3 || fiber))
        problems.add("fiber_turn", "is for a box of three lengths, without a fiber.");
    if (box && !fiber && !fiber_turn) fiber = Vec3{{1, 0, 0}};
    if (fiber && norm(*fiber) == 0) problems.add("fiber", "has no direction.");
    if (sheet && (!fiber || norm(cross(*fiber, *sheet)) == 0))
        problems.add("sheet", "needs a fiber that is not parallel to it.");
}

}  // namespace vivace::cardiac
