#pragma once

#include "vivace/models/cardiac/setup/substrate.hpp"
#include "vivace/models/cardiac/setup/units.hpp"
#include "vivace/models/cardiac/tasks/cell/case.hpp"
#include "vivace/models/cardiac/tasks/varp/keys.hpp"

namespace vivace::cardiac {

/// A site, found in the tissue.
struct Site {
    std::string name;
    Vec3 center;
    std::vector<std::int32_t> unknowns;
    std::vector<bool> is_far;  ///< of each unknown: whether its activation shows a capture
};

/// The virtual pacing study: can premature beats start re-entry?
class VarpCase final : public Case, public SubstrateKeys {
public:
    CellCase::Time time;
    Protocol protocol;
    std::vector<SiteKeys> site_keys;
    Thresholds thresholds;
    Output output;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    void migrate_stored(Json& stored) const override { migrate_numerics(stored); }
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    int together(Device device) const;
    Pulses pulses(double start, int beats) const;

    // After prepare():
    const Substrate& substrate() const { return substrate_.value(); }
    const Discretization& tissue() const { return substrate().tissue(); }
    const std::vector<Site>& sites() const { return sites_; }

private:
    void settle_protocol();
    void add_site(const SiteKeys& keys, const std::string& key, Device device, Problems& problems);

    std::optional<Substrate> substrate_;
    std::vector<Site> sites_;
};

}  // namespace vivace::cardiac
