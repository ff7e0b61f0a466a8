#pragma once

#include "vivace/core/json.hpp"
#include "vivace/io/vtkhdf.hpp"

namespace vivace {

class ResultsFolder;

/// A run's fields over time. HDF5 has no journal, so a kill during an append could cost every frame: each is its
/// own file in frames/, and fields.vtkhdf is copied together from them whenever the run stops.
class Frames {
public:
    const std::vector<double>& times() const { return times_; }
    bool has(const std::string& field) const;

    void add(ResultsFolder& folder, double time, const std::vector<Field>& fields);
    /// Empty if that frame lacks the field.
    std::vector<float> read(const ResultsFolder& folder, std::size_t frame, const std::string& field) const;
    /// At most `count` frames, evenly spread, the first and the last among them.
    std::vector<std::size_t> spread(std::size_t count) const;

    /// Writes fields.vtkhdf, and removes frames that a killed run wrote after its last checkpoint.
    void assemble(ResultsFolder& folder, const Geometry& geometry) const;

    Json save() const;
    void load(const Json& saved);

private:
    std::vector<double> times_;
    std::vector<FieldInfo> fields_;
};

}  // namespace vivace
