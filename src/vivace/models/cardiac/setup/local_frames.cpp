#include "vivace/models/cardiac/setup/local_frames.hpp"

namespace vivace::cardiac {
namespace {

Vec3 without_part_along(const Vec3& vector, const Vec3& unit) { return vector - dot(vector, unit) * unit; }

}  // namespace

LocalFrames::LocalFrames(const Discretization& tissue, const Velocity& wanted, std::span<const std::int32_t> sample,
                         const std::optional<Lattice>& lattice)
    : tissue_(tissue), follows_sheets_(wanted.normal != wanted.across) {
    // Fibers that turn also spread an isotropic region's frames over many directions.
    const auto turns = [&](std::int32_t element) { return tissue.fiber(element) != tissue.fiber(sample[0]); };
    follows_fibers_ = wanted.across != wanted.along || follows_sheets_ || std::ranges::any_of(sample, turns);

    const Mesh& mesh = tissue.mesh();
    Vec3 center{};
    for (const std::int32_t element : sample)
        center += (1.0 / static_cast<double>(sample.size())) * mesh.centroid(element);
    for (const std::int32_t element : sample) spread_.add_outer(1, mesh.centroid(element) - center);

    if (lattice) candidates_.assign(lattice->edges().begin(), lattice->edges().end());
    candidates_.insert(candidates_.end(), {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}});
    constexpr std::size_t others = 64;
    for (std::size_t k = 0; k < others && !lattice; ++k)
        candidates_.push_back(mesh.centroid(sample[k * sample.size() / others]) - center);
}

Vec3 LocalFrames::longest_across(const Vec3& unit) const {
    constexpr double clearly = 1.1;
    Vec3 longest{};
    double variance = -1;
    for (const Vec3& candidate : candidates_) {
        const Vec3 rest = without_part_along(candidate, unit);
        if (!(norm(rest) > 0.5 * norm(candidate))) continue;
        const double own = std::abs(dot(rest, spread_ * rest)) / dot(rest, rest);
        if (own <= clearly * variance) continue;
        longest = normalized(rest);
        variance = own;
    }
    return longest;
}

Frame LocalFrames::frame_at(std::int32_t element) const {
    const std::optional<Vec3> fiber = follows_fibers_ ? tissue_.fiber(element) : std::nullopt;
    const Vec3 along = fiber ? normalized(*fiber) : longest_across({});
    const std::optional<Vec3> sheet = follows_sheets_ ? tissue_.sheet(element) : std::nullopt;
    const bool has_sheet = sheet && norm(cross(*sheet, along)) > 0;
    const Vec3 across = has_sheet ? normalized(without_part_along(*sheet, along)) : longest_across(along);
    return {along, across, cross(along, across)};
}

}  // namespace vivace::cardiac
