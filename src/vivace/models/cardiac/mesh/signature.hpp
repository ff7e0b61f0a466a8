#pragma once

#include <filesystem>

#include "vivace/engine/context/context.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// Tells whether a stored state's unknowns lay where this mesh has them, since states are matched by number. Tags,
/// fibers, the file's format and its rounding may differ.
///
/// It holds a few random projections of the list of positions. By Johnson and Lindenstrauss, those of two lists differ
/// by about the root mean square distance between their items.
class MeshSignature {
public:
    /// The whole tissue need only be on the root. Collective.
    MeshSignature(const Discretization* whole, const Context& context);

    /// Stores it; or, for `start_from`, throws InputError unless the run in that folder had the same.
    void list(Archive& archive, const std::optional<std::filesystem::path>& start_from) const;

private:
    Device device_;
    struct Size {
        double tolerance;  // mm
        bool by_elements;
        std::size_t places;
    } size_{};
    std::vector<double> projections_;
};

}  // namespace vivace::cardiac
