#include "vivace/models/cardiac/mesh/signature.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/random.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace::cardiac {
namespace {

struct Projections : std::array<Vec3, 4> {
    Projections& operator+=(const Projections& other) {
        for (std::size_t k = 0; k < size(); ++k) at(k) += other.at(k);
        return *this;
    }
};

std::size_t places_in(const Mesh& mesh, bool by_elements) { return by_elements ? mesh.elements() : mesh.points.size(); }

std::vector<double> projections_of(const Mesh& mesh, bool by_elements, Device device) {
    const std::size_t places = places_in(mesh, by_elements);
    const Projections sums = parallel_sum(device, places, [&](std::size_t place) {
        const Vec3 position = by_elements ? mesh.centroid(place) : mesh.points[place];
        const auto words = philox<std::uint32_t>(0, {static_cast<std::uint32_t>(place)});
        Projections term{};
        for (std::size_t k = 0; k < term.size(); ++k) term.at(k) = (2 * uniform<double>(words.at(k)) - 1) * position;
        return term;
    });
    std::vector<double> projections;
    for (const Vec3& sum : sums) {
        for (const double part : sum) projections.push_back(part / std::sqrt(static_cast<double>(places)));
    }
    return projections;
}

/// For a checkpoint that holds no signature: that of the mesh in its run's maps, or null without those.
Json signature_in_maps(const std::filesystem::path& start_from, Device device) {
    const std::filesystem::path maps = checkpoint_in(start_from) / "../maps.vtkhdf";
    if (!exists(maps)) return {};
    const hdf5::File file(maps);
    Mesh mesh;
    const std::vector<double> coordinates = file.read<double>("VTKHDF/Points");
    for (std::size_t k = 0; k + 2 < coordinates.size(); k += 3)
        mesh.points.push_back({{coordinates[k], coordinates[k + 1], coordinates[k + 2]}});
    const bool by_elements = file.has("VTKHDF/CellData/activation");
    if (by_elements) {
        mesh.corners = 4;
        mesh.connectivity = file.read<std::int32_t>("VTKHDF/Connectivity");
        mesh.tags.resize(mesh.connectivity.size() / 4);
        const auto is_point = [&](std::int32_t node) { return node >= 0 && node < std::ssize(mesh.points); };
        if (!std::ranges::all_of(mesh.connectivity, is_point)) throw InputError("{} is damaged.", maps.string());
    }
    return {{"by_elements", by_elements},
            {"places", places_in(mesh, by_elements)},
            {"projections", projections_of(mesh, by_elements, device)}};
}

}  // namespace

MeshSignature::MeshSignature(const Discretization* whole, const Context& context) : device_(context.device) {
    if (context.ranks.is_root()) {
        const bool by_elements = whole->scheme() == Scheme::fv;
        size_ = {.tolerance = 0.02 * whole->mean_edge(),
                 .by_elements = by_elements,
                 .places = places_in(whole->mesh(), by_elements)};
        projections_ = projections_of(whole->mesh(), by_elements, device_);
    }
    size_ = all_gather(context.ranks, size_)[0];
    projections_ = broadcast(context.ranks, projections_);
}

void MeshSignature::list(Archive& archive, const std::optional<std::filesystem::path>& start_from) const {
    Json stored{{"by_elements", size_.by_elements}, {"places", size_.places}, {"projections", projections_}};
    const bool is_stored = archive.has_value("mesh");
    if (is_stored) archive.note("mesh", stored);
    if (archive.purpose() != Archive::Purpose::start_from || !start_from) return;
    if (!is_stored) stored = signature_in_maps(*start_from, device_);
    if (stored.is_null()) return;

    const auto is_near = [&](double a, double b) { return std::abs(a - b) <= size_.tolerance; };
    const auto count = [](std::size_t places, bool by_elements) {
        return fmt::format("{} {}", places, by_elements ? "finite volumes" : "nodes");
    };
    const std::string theirs = count(stored.at("places"), stored.at("by_elements"));
    const std::string ours = count(size_.places, size_.by_elements);
    if (theirs == ours &&
        std::ranges::equal(stored.at("projections").get<std::vector<double>>(), projections_, is_near))
        return;
    throw InputError(
        "start_from names a run on another mesh: {}. Take the same mesh and scheme; its regions may differ.",
        theirs == ours ? fmt::format("its {} lie elsewhere, or in another order", theirs)
                       : fmt::format("it has {}, and this case has {}", theirs, ours));
}

}  // namespace vivace::cardiac
