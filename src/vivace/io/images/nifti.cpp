#include "vivace/io/images/nifti.hpp"

#include <zlib.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"

// The header is read here, since the NIfTI library is not on conda-forge, and pads a truncated file with zeros.

namespace vivace {
namespace {

namespace fs = std::filesystem;

using Stream = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

/// A file that may be compressed; zlib passes a plain one through. Only what is asked for is unpacked.
class Unpacker {
public:
    explicit Unpacker(const fs::path& file) : file_(file) {
        const bool compressed = read_file(file, 2) == "\x1f\x8b";
        most_ = static_cast<double>(fs::file_size(file)) * (compressed ? limits::inflation : 1);
        stream_.reset(gzopen(file.c_str(), "rb"));
        if (!stream_) throw InputError("cannot read {}: {}.", file.string(), std::strerror(errno));
    }

    /// The most bytes that it can hold.
    double most() const { return most_; }

    /// Reads on until `bytes` has that size, or the file ends.
    void extend(std::string& bytes, std::size_t size) {
        const std::size_t had = bytes.size();
        if (size <= had) return;
        bytes.resize(size);
        bytes.resize(had + gzfread(&bytes[had], 1, size - had, stream_.get()));
        int status = Z_OK;
        gzerror(stream_.get(), &status);
        if (status != Z_OK)
            throw InputError("{} is {}.", file_.string(), status == Z_BUF_ERROR ? "truncated" : "damaged");
    }

private:
    fs::path file_;
    Stream stream_{nullptr, &gzclose};
    double most_;
};

/// A file's bytes, in either byte order.
struct Bytes {
    std::string data;
    bool swapped = false;

    template <class T> double at(std::size_t offset, std::size_t item = 0) const {
        std::array<char, sizeof(T)> raw{};
        std::memcpy(raw.data(), &data[offset + item * sizeof(T)], sizeof(T));
        if (swapped) std::ranges::reverse(raw);
        return static_cast<double>(std::bit_cast<T>(raw));
    }
};

/// Where a version of the format keeps each field of the header.
struct Offsets {
    std::size_t size, magic, dim, datatype, pixdim, data, scale, units, codes, quaternion, rows;
};
constexpr Offsets nifti1{348, 344, 40, 70, 76, 108, 112, 123, 252, 256, 280};
constexpr Offsets nifti2{540, 4, 16, 12, 104, 168, 176, 500, 344, 352, 400};

/// The fields of a header, whose widths depend on its version.
struct Header {
    Bytes& bytes;
    const Offsets& at;

    bool wide() const { return at.size == nifti2.size; }
    double real(std::size_t offset, int i) const {
        return wide() ? bytes.at<double>(offset, i) : bytes.at<float>(offset, i);
    }
    double dim(int i) const { return wide() ? bytes.at<std::int64_t>(at.dim, i) : bytes.at<std::int16_t>(at.dim, i); }
    int code(int i) const {
        return static_cast<int>(wide() ? bytes.at<std::int32_t>(at.codes, i) : bytes.at<std::int16_t>(at.codes, i));
    }
    /// By the standard, an offset within the header and its four bytes of flags stands for their end.
    double data_offset() const {
        const double offset = wide() ? bytes.at<std::int64_t>(at.data) : bytes.at<float>(at.data);
        return std::max(std::floor(offset), static_cast<double>(at.size + 4));
    }
    double to_mm() const {
        const int unit =
            static_cast<int>(wide() ? bytes.at<std::int32_t>(at.units) : bytes.at<std::uint8_t>(at.units)) & 7;
        return unit == 1 ? 1e3 : unit == 3 ? 1e-3 : 1;
    }

    Placement sform() const {
        const auto column = [&](int j) {
            return to_mm() * Vec3{{real(at.rows, j), real(at.rows, 4 + j), real(at.rows, 8 + j)}};
        };
        return {column(3), {column(0), column(1), column(2)}, code(1)};
    }

    /// Or, where the header has none, the spacing alone.
    Placement qform() const {
        const auto triple = [&](int i) {
            return code(0) > 0 ? Vec3{{real(at.quaternion, i), real(at.quaternion, i + 1), real(at.quaternion, i + 2)}}
                               : Vec3{};
        };
        const Vec3 v = triple(0);
        const double rest = 1 - dot(v, v);
        const double w = rest < 1e-7 ? 0 : std::sqrt(rest);  // a half turn, but for rounding
        Placement placement{to_mm() * triple(3), {}, std::max(code(0), 1)};
        for (int axis = 0; axis < 3; ++axis) {
            const bool flipped = axis == 2 && code(0) > 0 && real(at.pixdim, 0) < 0;
            Vec3 step{};
            step[axis] = (flipped ? -1 : 1) * (axis < dim(0) ? to_mm() * std::abs(real(at.pixdim, axis + 1)) : 1);
            placement.steps[axis] = step + 2 * cross(v, w * step + cross(v, step));
        }
        return placement;
    }
};

/// Finds the version and the byte order.
Header header_of(Bytes& bytes, const fs::path& file) {
    if (bytes.data.size() < 4) throw InputError("{} is truncated: it has no header.", file.string());
    for (const bool swapped : {false, true}) {
        bytes.swapped = swapped;
        for (const Offsets* at : {&nifti1, &nifti2}) {
            if (bytes.at<std::int32_t>(0) != static_cast<double>(at->size)) continue;
            if (bytes.data.size() < at->size) throw InputError("{} is truncated within its header.", file.string());
            if (bytes.data.compare(at->magic, 2, "n+") == 0) return {bytes, *at};
            throw InputError("{} is the header of a pair of files. Save the image as one .nii file.", file.string());
        }
    }
    throw InputError("{} is not a NIfTI image.", file.string());
}

template <class T> std::vector<float> decode(const Header& header, double count, Unpacker& rest, const fs::path& file) {
    const double needed = header.data_offset() + count * sizeof(T);
    if (needed <= rest.most()) {
        require_room(file, needed + count * sizeof(float));
        rest.extend(header.bytes.data, static_cast<std::size_t>(needed) + 1);  // one more, to reach gzip's checksum
    }
    if (needed > static_cast<double>(header.bytes.data.size()))
        throw InputError("{} is truncated: its header promises {:.0f} bytes.", file.string(), needed);
    const bool scaled = std::isnormal(header.real(header.at.scale, 0));
    const double slope = scaled ? header.real(header.at.scale, 0) : 1;
    const double intercept =
        scaled && std::isfinite(header.real(header.at.scale, 1)) ? header.real(header.at.scale, 1) : 0;
    const auto first = static_cast<std::size_t>(header.data_offset());
    std::vector<float> values(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<float>(header.bytes.at<T>(first, i) * slope + intercept);
    return values;
}

/// The vector part of the unit quaternion that turns the axes into these directions; its scalar part is not negative.
Vec3 quaternion_of(const std::array<Vec3, 3>& r) {
    // Row i is 4 q[i] q for q = (x, y, z, w); the one with the largest diagonal is the most accurate.
    const double trace = r[0][0] + r[1][1] + r[2][2];
    std::array<std::array<double, 4>, 4> products{};
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) products[i][j] = r[i][j] + r[j][i] + (i == j ? 1 - trace : 0);
        products[i][3] = products[3][i] = r[(i + 1) % 3][(i + 2) % 3] - r[(i + 2) % 3][(i + 1) % 3];
    }
    products[3][3] = 1 + trace;
    int best = 3;
    for (int i = 0; i < 3; ++i) best = products[i][i] > products[best][best] ? i : best;
    const auto& row = products[best];
    return (row[3] < 0 ? -0.5 : 0.5) / std::sqrt(row[best]) * Vec3{{row[0], row[1], row[2]}};
}

}  // namespace

Vec3 Placement::index(const Vec3& world) const {
    const Vec3 offset = (1 / dot(steps[0], cross(steps[1], steps[2]))) * (world - origin);
    return {{dot(offset, cross(steps[1], steps[2])), dot(offset, cross(steps[2], steps[0])),
             dot(offset, cross(steps[0], steps[1]))}};
}

Unsheared without_shear(const Placement& placement) {
    Unsheared factors{.upright = placement, .shear = {}};
    auto& steps = factors.upright.steps;
    for (int axis = 0; axis < 3; ++axis) {  // Gram-Schmidt
        factors.shear.steps[axis][axis] = 1;
        for (int earlier = 0; earlier < axis; ++earlier) {
            const double along = dot(steps[axis], steps[earlier]);
            if (std::abs(along) < 1e-4 * norm(steps[axis]) * norm(steps[earlier])) continue;
            const double slant = along / dot(steps[earlier], steps[earlier]);
            factors.shear.steps[axis][earlier] = slant;
            steps[axis] += -slant * steps[earlier];
        }
    }
    return factors;
}

double Image::sample(const Vec3& index) const {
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

std::vector<std::pair<int, std::size_t>> Image::labels() const {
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

Image read_nifti(const fs::path& file) {
    Unpacker source(file);
    Bytes bytes;
    source.extend(bytes.data, nifti2.size);
    const Header header = header_of(bytes, file);
    const std::map<double, decltype(&decode<float>)> decoders{
        {2, decode<std::uint8_t>},    {4, decode<std::int16_t>},    {8, decode<std::int32_t>},
        {16, decode<float>},          {64, decode<double>},         {256, decode<std::int8_t>},
        {512, decode<std::uint16_t>}, {768, decode<std::uint32_t>}, {1024, decode<std::int64_t>},
        {1280, decode<std::uint64_t>}};
    const double type = bytes.at<std::int16_t>(header.at.datatype);
    if (!decoders.contains(type)) {
        throw InputError("{} holds voxels of type {}; expected integers or real numbers.", file.string(), type);
    }
    Image scan{{1, 1, 1}, {}, {}};
    double count = 1;
    bool sound = header.dim(0) >= 1 && header.dim(0) <= 7 && std::isfinite(header.data_offset());
    for (int axis = 0; sound && axis < header.dim(0); ++axis) {
        const double length = header.dim(axis + 1);
        sound = length >= 1 && length < 1e9;
        count *= length;
        if (sound && axis < 3) scan.cells[axis] = static_cast<int>(length);
    }
    if (!sound) throw InputError("{} has a damaged header.", file.string());
    if (count > limits::voxels)
        throw InputError("{} has {:.3g} voxels; an image may have {:.3g}.", file.string(), count, limits::voxels);
    scan.values = decoders.at(type)(header, count, source, file);

    const Placement qform = header.qform();
    scan.placement = header.code(1) > 0 ? header.sform() : qform;
    const auto& steps = scan.placement.steps;
    if (!std::isnormal(dot(steps[0], cross(steps[1], steps[2])))) {
        throw InputError("{} gives its voxels no volume: the header's spacing or orientation is damaged.",
                         file.string());
    }
    if (!std::isfinite(norm(scan.placement.origin)))
        throw InputError("{} lies nowhere: the header's origin is damaged.", file.string());
    if (header.code(0) > 0) {
        Box{{}, {2, 2, 2}}.each([&](const Int3& corner) {
            const Vec3 index{
                {1.0 * corner[0] * scan.cells[0], 1.0 * corner[1] * scan.cells[1], 1.0 * corner[2] * scan.cells[2]}};
            scan.forms_disagree |= norm(scan.placement.index(qform.world(index)) - index) > 0.1;
        });
    }
    // A tilted scan's pixdim may be the step between slices, or their thickness.
    const Vec3 thickness = without_shear(scan.placement).upright.spacing();
    for (int axis = 0; axis < 3; ++axis) {
        const double stated = qform.spacing()[axis];
        const bool agrees = stated > 0.99 * thickness[axis] && stated < 1.01 * norm(steps[axis]);
        if (axis < header.dim(0) && std::isnormal(stated) && !agrees) scan.other_spacing = qform.spacing();
    }
    return scan;
}

void warn_of_header(const Image& scan, const fs::path& file, Log& log) {
    if (scan.other_spacing) {
        log.warn(
            "{}: its voxels measure {} mm by its sform, but {} mm by its pixdim. The sform is used; if pixdim is "
            "right, correct the header.",
            file.string(), format_point(scan.placement.spacing()), format_point(*scan.other_spacing));
    } else if (scan.forms_disagree) {
        log.warn("{}: its qform and sform disagree; the sform is used.", file.string());
    }
}

void write_nifti(const fs::path& file, const Int3& cells, const Placement& placement, const BoxReader& read) {
    if (std::ranges::max(cells) > 32767)
        throw SystemError("cannot write {}: it is too long for NIfTI-1.", file.string());
    std::array<char, 352> start{};
    const auto put = [&]<class T>(std::size_t offset, T /*type*/, std::initializer_list<double> numbers) {
        for (const double number : numbers) {
            const auto raw = static_cast<T>(number);
            std::memcpy(&start[std::exchange(offset, offset + sizeof raw)], &raw, sizeof raw);
        }
    };
    const auto& [origin, steps, space] = placement;
    const Vec3 spacing = placement.spacing();
    const double handedness = dot(steps[0], cross(steps[1], steps[2])) < 0 ? -1 : 1;
    const auto axes = without_shear(placement).upright.steps;
    const Vec3 turn = quaternion_of({normalized(axes[0]), normalized(axes[1]), handedness * normalized(axes[2])});
    put(0, std::int32_t{}, {nifti1.size});
    put(nifti1.dim, std::int16_t{}, {3, 1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2], 1, 1, 1, 1});
    put(nifti1.datatype, std::int16_t{}, {16, 32});  // single precision, and its bits
    put(nifti1.pixdim, float{}, {handedness, spacing[0], spacing[1], spacing[2], 1, 1, 1, 1});
    put(nifti1.data, float{}, {start.size()});
    put(nifti1.units, char{}, {2});                                                     // mm
    put(nifti1.codes, std::int16_t{}, {axes == steps ? 1.0 * space : 0, 1.0 * space});  // a qform cannot hold shear
    put(nifti1.quaternion, float{}, {turn[0], turn[1], turn[2], origin[0], origin[1], origin[2]});
    for (int i = 0; i < 3; ++i) put(nifti1.rows + 16 * i, float{}, {steps[0][i], steps[1][i], steps[2][i], origin[i]});
    put(nifti1.magic, char{}, {'n', '+', '1'});
    Stream stream(gzopen(file.c_str(), "wb1"), &gzclose);
    const auto check = [&](bool succeeded) {
        if (!succeeded) throw SystemError("cannot write {}: {}.", file.string(), std::strerror(errno));
    };
    check(stream && gzfwrite(&start, sizeof start, 1, stream.get()) == 1);
    for (const Box& slab : slabs_of({{}, cells})) {
        const std::vector<float> values = read(slab);
        check(gzfwrite(values.data(), sizeof(float), values.size(), stream.get()) == values.size());
    }
    check(gzclose(stream.release()) == Z_OK);
}

void write_nifti(const fs::path& file, const Image& scan) {
    write_nifti(file, scan.cells, scan.placement, [&](const Box& slab) {
        const float* first = &scan.values[scan.box().number(slab.first)];
        return std::vector(first, first + slab.size());
    });
}

}  // namespace vivace
