#pragma once

#include <future>
#include <set>

#include "vivace/comm/communicator.hpp"
#include "vivace/core/json.hpp"
#include "vivace/engine/output/figures.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"

namespace vivace {

class ResultsFolder;

/// A run's fields over time. HDF5 has no journal, so a kill during an append could cost every frame. So each rank's
/// part of each is at first its own file in frames/. Whenever the run stops, fields.vtkhdf is made anew from those and
/// from the frames that it had, and the parts are dropped.
class Frames {
public:
    Frames() = default;
    /// Files are compressed and expanded on its host threads.
    explicit Frames(Device device) : device_(device.host()) {}

    const std::vector<double>& times() const { return times_; }
    const std::vector<FieldInfo>& fields() const { return fields_; }
    bool has(const std::string& field) const;

    /// Starts to write a frame on a thread of its own, once the last is written. `folder` is null on all ranks but the
    /// root. Collective.
    void add(const Communicator& ranks, ResultsFolder* folder, double time, std::vector<Field> fields);
    /// For a run without a folder: keeps a frame in the root's memory. Collective.
    void keep(const Communicator& ranks, double time, const std::vector<Field>& fields);
    /// Those frames, whose fields are whole.
    const std::vector<std::vector<Field>>& kept() const { return kept_; }
    /// Waits for a frame to be written. Collective.
    void await(const Communicator& ranks);
    /// The same, and for all parts to be on the disk.
    void force_to_disk(const Communicator& ranks);

    /// Throws InputError unless the folder has each of these frames, and the first `own` of a model's own.
    void require_files(const ResultsFolder& folder, std::size_t own) const;

    /// Null if that frame lacks the field.
    BoxReader reader(const ResultsFolder& folder, std::size_t frame, const std::string& field) const;
    /// A field's course for a figure, in `most` frames at most. `picture(time, reader)` makes each.
    Layer layer(const ResultsFolder& folder, const std::string& field, std::string label, std::size_t most,
                const std::function<Layer::Frame(double, const BoxReader&)>& picture) const;

    /// Writes fields.vtkhdf, and removes all parts, also those that a killed run wrote after its last checkpoint.
    void assemble(ResultsFolder& folder, const Geometry& geometry) const;

    Json save() const;
    void load(const Json& saved);

private:
    bool has_parts(const ResultsFolder& folder, std::size_t frame) const;

    Device device_ = Device::cpu();
    std::vector<double> times_;
    std::vector<int> parts_;  // of each frame; a run may resume on another number of ranks
    std::vector<FieldInfo> fields_;
    std::vector<std::vector<Field>> kept_;
    std::shared_future<void> writing_;
    std::set<std::filesystem::path> cached_;  // this rank's parts that may not be on the disk yet
};

/// Runs `work` on the root, with a reader for each of the fields, of which every rank holds a box. Collective.
void on_root_reading(const Communicator& ranks, const std::vector<Field>& fields,
                     const std::function<void(const std::vector<BoxReader>&)>& work);

}  // namespace vivace
