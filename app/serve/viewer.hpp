#pragma once

#include <map>
#include <mutex>

#include "field_file.hpp"
#include "sampling.hpp"

namespace vivace::app::serve {

/// Makes pictures of a run's fields, small enough for a browser whatever the size of the run. It keeps the mesh and
/// the sampling of the last file, so that a move of the time slider costs only the reading of one step.
class Viewer {
public:
    /// The file's kind, bounds, times and fields.
    Json describe(const std::filesystem::path& file);

    /// A figure of `field` at `step`: whole, or cut across `axis` `at` a place. With `values_only` it lacks the points
    /// and triangles, which the page has from before. `range` is that of several steps.
    Json view(const std::filesystem::path& file, const Json& wish);

private:
    struct Opened {
        explicit Opened(const std::filesystem::path& name);

        std::filesystem::path path;
        std::filesystem::file_time_type written;
        FieldFile file;
        Mesh mesh;
        std::optional<Sampling> whole, slice;
        Cut cut;  ///< of the slice
        std::map<std::string, std::array<float, 2>> ranges;
    };

    Opened& open(const std::filesystem::path& file);

    std::mutex mutex_;  // also HDF5's: nothing else in the server uses it
    std::optional<Opened> opened_;
};

}  // namespace vivace::app::serve
