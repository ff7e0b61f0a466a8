#include "vivace/models/agents/output/cross_section.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/models/agents/output/observables.hpp"
#include "vivace/models/agents/output/stored_cells.hpp"

namespace vivace::agents {
namespace {

constexpr std::array<std::pair<const char*, std::vector<float> CrossSection::*>, 7> section_members{
    {{"x", &CrossSection::x},
     {"y", &CrossSection::y},
     {"radius", &CrossSection::radius},
     {"type", &CrossSection::type},
     {"phase", &CrossSection::phase},
     {"pressure", &CrossSection::pressure},
     {"volume", &CrossSection::volume}}};

}  // namespace

/// A large section is thinned, and its discs are enlarged to make up for that.
CrossSection CrossSection::through(Tissue& tissue, const Vec3& centroid) {
    constexpr double most = 5000;
    const Device device = tissue.context().device;
    Cells& cells = tissue.cells();
    GrowingList<std::int32_t> rows(device);
    const auto find = [&](double least_depth, double share) {
        return rows.fill([&](const Appender<std::int32_t>& found) {
            for_each(device, cells.size(),
                     FindSection{.cells = cells.view(),
                                 .z = centroid[2],
                                 .least_depth = least_depth,
                                 .share = share,
                                 .rows = found});
        });
    };
    const double depth = tissue.ledger().cells() < 100 ? 1e30 : 0;  // a few cells are all shown
    const double share = std::min(most / static_cast<double>(all_sum(tissue.context().ranks, find(depth, 1)) + 1), 1.0);
    const std::size_t count = find(depth, share);
    const Records records = gathered(tissue, cells.pack(rows.items().view(), count));
    CrossSection cross_section;
    for (std::size_t row = 0; row < records.size(); ++row) {
        const auto status = records.get<Status>(row, Records::status);
        const std::array<double, section_members.size()> values{
            records.get<double>(row, Records::x),
            records.get<double>(row, Records::y),
            records.get<float>(row, Records::radius) / std::sqrt(share),
            1.0 * status.type(),
            1.0 * status.phase(),
            records.get<float>(row, Records::pressure),
            records.volume(row)};
        for (std::size_t i = 0; i < values.size(); ++i)
            (cross_section.*section_members[i].second).push_back(static_cast<float>(values[i]));
    }
    return cross_section;
}

CrossSection CrossSection::stored_in(const hdf5::File& file) {
    CrossSection cross_section;
    for (const auto& [name, member] : section_members)
        cross_section.*member = file.read<float>(std::string("cut/") + name);
    return cross_section;
}

void CrossSection::store(hdf5::File& file) const {
    for (const auto& [name, member] : section_members) file.write(std::string("cut/") + name, this->*member);
}

}  // namespace vivace::agents
