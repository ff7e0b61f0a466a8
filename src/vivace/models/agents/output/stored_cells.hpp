#pragma once

// All of a tissue's cells as records, in order of their ids: on the host, or in a file.

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/io/hdf5/vtkhdf_points.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// This rank's cells. Collective.
Records own_cells(Tissue& tissue);

/// Those of all ranks, on the root. Collective.
Records gathered(Tissue& tissue, Records records);

/// Writes every cell to a new file. The root takes the other ranks' a piece at a time. Collective.
void store_cells(Tissue& tissue, ResultsFolder* folder, const std::string& name);

/// The cells in such a file.
struct StoredCells {
    std::filesystem::path file;
    std::vector<std::string> columns;
    Device device;

    std::size_t size() const;
    Records read(std::size_t first, std::size_t count) const;
};

/// With the fields that these columns give. `stored` names the records' own; a column that they lack is NaN.
PointCloud cloud_of(const Records& records, const std::vector<std::string>& stored, std::span<const Column> columns,
                    Device device);

}  // namespace vivace::agents
