#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/setup/substrate.hpp"
#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// A wave in tissue.
class TissueCase final : public Case, public TissueKeys {
public:
    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    // After prepare():
    const Substrate& substrate() const { return substrate_.value(); }
    const Discretization& tissue() const { return substrate().tissue(); }
    const std::vector<std::vector<std::int32_t>>& probed_unknowns() const { return probed_; }
    /// Pre-paces the cells, if the case asks for that.
    MonodomainProblem problem(const Context& context) const;
    /// Undoes most of prepare().
    void free_tissue() { substrate_.value().free_tissue(), stimulated_.clear(); }

private:
    void find_sites(Log& log, Problems& problems);

    std::optional<Substrate> substrate_;
    std::vector<std::vector<std::int32_t>> stimulated_, probed_;
};

}  // namespace vivace::cardiac
