#pragma once

#include "vivace/engine/case/batch.hpp"
#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

/// What the cases of single cells share.
template <class OwnKeys> class SingleCellCase : public Case {
public:
    void check(Problems& problems) override { keys_.settle(accuracy, problems); }
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    bool gains_from_gpu() const override { return false; }
    const Output& output_keys() const override { return keys_.output; }
    ResultUnits units() const override { return result_units(*keys_.cell.kind().model); }
    const OwnKeys& keys() const { return keys_; }

protected:
    OwnKeys keys_;
};

class CellCase final : public SingleCellCase<PacedCellKeys>, public Batchable {
public:
    void declare(Keys& keys) override;
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    std::optional<Sizes> batch_sizes() const override;
    std::unique_ptr<RunBatch> make_batch() const override;
    bool can_set_in_place(std::string_view key, double value) const override;
    double trace_start() const override { return keys_.end() - keys_.pacing.period; }
};

class RestitutionCase final : public SingleCellCase<RestitutionKeys> {
public:
    void declare(Keys& keys) override { keys_.declare(keys); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;
};

}  // namespace vivace::cardiac
