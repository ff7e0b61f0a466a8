#include "vivace/io/nifti.hpp"

#include <nifti2_io.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

using Stream = std::unique_ptr<gzFile_s, decltype(&gzclose)>;
using Header = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

constexpr std::size_t piece = 1U << 24;

// The library reads only headers here: it would pad a truncated file with zeros, and believe any count.
std::string unpacked(const fs::path& file) {
    const Stream stream(gzopen(file.c_str(), "rb"), &gzclose);
    if (!stream) throw InputError("cannot read {}: {}.", file.string(), std::strerror(errno));
    std::string bytes;
    std::string block(piece, '\0');
    for (int count = 0; (count = gzread(stream.get(), block.data(), piece)) > 0;) bytes.append(block, 0, count);
    int status = Z_OK;
    gzerror(stream.get(), &status);
    if (status != Z_OK) throw InputError("{} is {}.", file.string(), status == Z_BUF_ERROR ? "truncated" : "damaged");
    return bytes;
}

Header header_of(const std::string& bytes, const fs::path& file) {
    nifti_set_debug_level(0);
    const auto as = [&]<class Raw>(Raw raw) {
        if (bytes.size() < sizeof raw) throw InputError("{} is truncated: its header is incomplete.", file.string());
        std::memcpy(&raw, bytes.data(), sizeof raw);
        return raw;
    };
    const int version = nifti_header_version(bytes.data(), sizeof(as(nifti_1_header{})));
    if (version != 1 && version != 2) throw InputError("{} is not a NIfTI image.", file.string());
    if (bytes[version == 1 ? 345 : 5] != '+') {
        throw InputError("{} is the header of a pair of files. Save the image as one .nii file.", file.string());
    }
    Header header(version == 1 ? nifti_convert_n1hdr2nim(as(nifti_1_header{}), nullptr)
                               : nifti_convert_n2hdr2nim(as(nifti_2_header{}), nullptr),
                  &nifti_image_free);
    if (!header) throw InputError("{} has a damaged header.", file.string());
    return header;
}

Placement placement_of(const nifti_dmat44& matrix, double to_mm, int space) {
    const auto column = [&](int j) { return to_mm * Vec3{{matrix.m[0][j], matrix.m[1][j], matrix.m[2][j]}}; };
    return {column(3), {column(0), column(1), column(2)}, std::max(space, 1)};
}

template <class T> void decode(const char* data, const nifti_image& header, std::vector<float>& values) {
    const bool scaled = header.scl_slope != 0 && std::isfinite(header.scl_slope);
    for (float& value : values) {
        T raw;
        std::memcpy(&raw, std::exchange(data, data + sizeof raw), sizeof raw);
        value = static_cast<float>(scaled ? raw * header.scl_slope + header.scl_inter : raw);
    }
}

}  // namespace

Vec3 Placement::index(const Vec3& world) const {
    const Vec3 offset = (1 / dot(steps[0], cross(steps[1], steps[2]))) * (world - origin);
    return {{dot(offset, cross(steps[1], steps[2])), dot(offset, cross(steps[2], steps[0])),
             dot(offset, cross(steps[0], steps[1]))}};
}

double Scan::sample(const Vec3& index) const {
    double sum = 0;
    Box{{}, {2, 2, 2}}.each([&](const Int3& corner) {
        Int3 voxel;
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const double x = std::clamp(index[axis], 0.0, cells[axis] - 1.0);
            const auto below = static_cast<int>(x);
            voxel[axis] = std::min(below + corner[axis], cells[axis] - 1);
            weight *= corner[axis] == 1 ? x - below : 1 - (x - below);
        }
        sum += weight * values[box().number(voxel)];
    });
    return sum;
}

std::vector<std::pair<int, std::size_t>> Scan::labels() const {
    std::map<int, std::size_t> counts;
    for (const float value : values) {
        if (std::abs(value) >= 0.5F && std::abs(value) < 1e9F) ++counts[static_cast<int>(std::lround(value))];
    }
    return {counts.begin(), counts.end()};
}

bool is_nifti_name(const fs::path& file) {
    const std::string name = lowercase(file.filename().string());
    return name.ends_with(".nii") || name.ends_with(".nii.gz");
}

Scan read_nifti(const fs::path& file) {
    std::string bytes = unpacked(file);
    const Header header = header_of(bytes, file);
    const std::map<int, decltype(&decode<float>)> decoders{
        {DT_UINT8, decode<std::uint8_t>},   {DT_INT8, decode<std::int8_t>},     {DT_UINT16, decode<std::uint16_t>},
        {DT_INT16, decode<std::int16_t>},   {DT_UINT32, decode<std::uint32_t>}, {DT_INT32, decode<std::int32_t>},
        {DT_UINT64, decode<std::uint64_t>}, {DT_INT64, decode<std::int64_t>},   {DT_FLOAT32, decode<float>},
        {DT_FLOAT64, decode<double>}};
    if (!decoders.contains(header->datatype)) {
        throw InputError("{} holds voxels of type {}; expected integers or real numbers.", file.string(),
                         nifti_datatype_string(header->datatype));
    }
    Scan scan{{1, 1, 1}, {}, {}};
    double count = 1;
    for (int axis = 0; axis < header->ndim; ++axis) {
        count *= static_cast<double>(header->dim[axis + 1]);
        if (axis < 3) scan.cells[axis] = static_cast<int>(header->dim[axis + 1]);
    }
    const double needed = static_cast<double>(header->iname_offset) + count * header->nbyper;
    if (count < 1 || header->iname_offset < 0) throw InputError("{} has a damaged header.", file.string());
    if (needed > static_cast<double>(bytes.size())) {
        throw InputError("{} is truncated: its header promises {:.0f} bytes, and it has {}.", file.string(), needed,
                         bytes.size());
    }
    scan.values.resize(static_cast<std::size_t>(count));
    char* data = bytes.data() + header->iname_offset;
    if (header->byteorder != nifti_short_order() && header->nbyper > 1) {
        nifti_swap_Nbytes(std::ssize(scan.values), header->nbyper, data);
    }
    decoders.at(header->datatype)(data, *header, scan.values);

    const double to_mm = header->xyz_units == NIFTI_UNITS_METER    ? 1e3
                         : header->xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                                   : 1;
    const Placement qform = placement_of(header->qto_xyz, to_mm, header->qform_code);  // or else the spacing alone
    scan.placement = header->sform_code > 0 ? placement_of(header->sto_xyz, to_mm, header->sform_code) : qform;
    const auto& steps = scan.placement.steps;
    if (!std::isnormal(dot(steps[0], cross(steps[1], steps[2])))) {
        throw InputError("{} gives its voxels no volume: the header's spacing or orientation is damaged.",
                         file.string());
    }
    if (header->qform_code > 0) {
        Box{{}, {2, 2, 2}}.each([&](const Int3& corner) {
            const Vec3 index{
                {1.0 * corner[0] * scan.cells[0], 1.0 * corner[1] * scan.cells[1], 1.0 * corner[2] * scan.cells[2]}};
            scan.forms_disagree |= norm(scan.placement.index(qform.world(index)) - index) > 0.1;
        });
    }
    return scan;
}

void write_nifti(const fs::path& file, const Scan& scan) {
    const std::array<std::int64_t, 8> dims{3, scan.cells[0], scan.cells[1], scan.cells[2], 1, 1, 1, 1};
    const Header image(nifti_make_new_nim(dims.data(), DT_FLOAT32, 0), &nifti_image_free);
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) image->sto_xyz.m[i][j] = scan.placement.steps[j][i];
        image->sto_xyz.m[i][3] = scan.placement.origin[i];
    }
    nifti_dmat44_to_quatern(image->sto_xyz, &image->quatern_b, &image->quatern_c, &image->quatern_d, &image->qoffset_x,
                            &image->qoffset_y, &image->qoffset_z, &image->dx, &image->dy, &image->dz, &image->qfac);
    image->qform_code = image->sform_code = scan.placement.space;
    image->xyz_units = NIFTI_UNITS_MM;
    image->nifti_type = NIFTI_FTYPE_NIFTI1_1;
    struct {
        nifti_1_header header;
        std::int32_t extensions;
    } start{};
    image->iname_offset = sizeof start;
    if (nifti_convert_nim2n1hdr(image.get(), &start.header) != 0) {
        throw SystemError("cannot write {}: the image is too large for NIfTI-1.", file.string());
    }
    Stream stream(gzopen(file.c_str(), "wb1"), &gzclose);
    if (!stream || gzfwrite(&start, sizeof start, 1, stream.get()) != 1 ||
        gzfwrite(scan.values.data(), sizeof(float), scan.values.size(), stream.get()) != scan.values.size() ||
        gzclose(stream.release()) != Z_OK) {
        throw SystemError("cannot write {}: {}.", file.string(), std::strerror(errno));
    }
}

}  // namespace vivace
