#pragma once

#include "vivace/core/read_keys.hpp"
#include "vivace/io/mesh.hpp"

namespace vivace::cardiac {

/// The [anatomy] table. A surface that it leaves out is looked for by its name in the mesh.
struct AnatomyKeys {
    struct Wall {
        std::optional<int> surface;
        std::optional<std::filesystem::path> nodes;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    std::optional<Wall> endo, right_endo, epi, base;
    std::optional<Vec3> apex, septum;

    void declare(Keys& keys);
};

/// The walls of one or two ventricles, and the left one's axes.
struct Anatomy {
    std::vector<std::int32_t> endo, right_endo, epi, base;  ///< their nodes; one ventricle has no right_endo
    std::int32_t apex = 0;                                  ///< a node of the outer wall
    Vec3 origin{};                                          ///< the tip of the left cavity
    double length = 0;                                      ///< from there to the base
    Vec3 lateral{}, anterior{}, up{};

    /// Along those three axes.
    Vec3 local(const Vec3& point) const {
        return {{dot(point - origin, lateral), dot(point - origin, anterior), dot(point - origin, up)}};
    }
};

/// Nothing if a surface is missing. That is an InputError if some key `needs` it, or if the table names it.
std::optional<Anatomy> find_anatomy(const Mesh& mesh, const AnatomyKeys& keys, const std::string& needs,
                                    Problems& problems);

}  // namespace vivace::cardiac
