#include "vivace/io/particles/gsd.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

#include "vivace/core/error.hpp"

namespace vivace {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The container: a header, the chunks' bytes, their index, and their names.
class GsdChunks {
public:
    explicit GsdChunks(const std::filesystem::path& file) : file_(file), stream_(file, std::ios::binary) {
        put(std::vector<Header>(1));
    }

    template <class T> void add(const std::string& name, const std::vector<T>& values, std::uint32_t columns = 1) {
        if (values.empty()) return;
        const auto number = static_cast<std::uint16_t>(std::ranges::find(names_, name) - names_.begin());
        if (number == names_.size()) names_.push_back(name);
        index_.push_back({frame_, values.size() / columns, stream_.tellp(), columns, number, type_of<T>(), 0});
        put(values);
    }

    void add(const std::string& name, const std::vector<std::string>& words) {
        std::size_t width = 1;
        for (const std::string& word : words) width = std::max(width, word.size() + 1);
        std::vector<std::int8_t> rows(words.size() * width);
        for (std::size_t row = 0; row < words.size(); ++row) std::ranges::copy(words[row], &rows[row * width]);
        add(name, rows, width);
    }

    void end_frame() { ++frame_; }

    void close() {
        std::ranges::sort(index_, {}, [](const Entry& entry) { return std::pair(entry.frame, entry.name); });
        index_.emplace_back();  // an entry of zeros ends it
        Header header;
        header.index_offset = stream_.tellp();
        header.index_entries = index_.size();
        put(index_);
        std::vector<char> names;
        for (const std::string& name : names_) names.insert(names.end(), name.c_str(), name.c_str() + name.size() + 1);
        header.names_offset = stream_.tellp();
        header.name_blocks = names.size() / 64 + 1;
        names.resize(64 * header.name_blocks);
        put(names);
        stream_.seekp(0);
        put(std::vector{header});
        stream_.close();
        if (!stream_) throw SystemError("cannot write {}: {}.", file_.string(), std::strerror(errno));
    }

private:
    struct Header {
        std::uint64_t magic = 0x65DF65DF65DF65DF;
        std::uint64_t index_offset = 0, index_entries = 0, names_offset = 0, name_blocks = 0;
        std::uint32_t schema_version = 0x00010004, file_version = 0x00020000;
        std::array<char, 64> application{"Vivace"}, schema{"hoomd"};
        std::array<char, 80> reserved{};
    };
    struct Entry {
        std::uint64_t frame, rows;
        std::int64_t offset;
        std::uint32_t columns;
        std::uint16_t name;
        std::uint8_t type, flags;
    };
    static_assert(sizeof(Header) == 256 && sizeof(Entry) == 32);

    /// Unsigned, signed and floating types are numbered from 1, 5 and 9, each by size.
    template <class T> static constexpr std::uint8_t type_of() {
        return (std::is_floating_point_v<T> ? 7 : std::is_signed_v<T> ? 5 : 1) + std::countr_zero(sizeof(T));
    }

    template <class T> void put(const std::vector<T>& values) {
        stream_.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    }

    std::filesystem::path file_;
    std::ofstream stream_;
    std::uint64_t frame_ = 0;
    std::vector<std::string> names_;
    std::vector<Entry> index_;
};

void add_gsd_frame(GsdChunks& chunks, const DiscFrame& frame, bool is_first) {
    std::vector<float> positions, orientations, diameters;
    std::vector<std::uint32_t> types, bond_types, bond_ends;
    std::vector<std::int32_t> clusters;
    for (const DiscFrame::Disc& disc : frame.discs) {
        positions.insert(positions.end(), {float(disc.x - frame.size[0] / 2), float(disc.y - frame.size[1] / 2), 0});
        orientations.insert(orientations.end(),
                            {float(std::cos(disc.angle / 2)), 0, 0, float(std::sin(disc.angle / 2))});
        diameters.push_back(2 * disc.radius);
        types.push_back(disc.type);
        clusters.push_back(disc.cluster);
    }
    for (const DiscFrame::Bond& bond : frame.bonds) {
        bond_types.push_back(bond.type);
        bond_ends.insert(bond_ends.end(), {bond.first, bond.second});
    }
    if (is_first) {  // a reader takes what a frame lacks from the first
        chunks.add("configuration/dimensions", std::vector<std::uint8_t>{2});
        chunks.add("configuration/box", std::vector<float>{float(frame.size[0]), float(frame.size[1]), 0, 0, 0, 0});
        chunks.add("particles/types", frame.disc_types);
        chunks.add("particles/typeid", types);
        chunks.add("particles/diameter", diameters);
        chunks.add("bonds/types", frame.bond_types);
    }
    chunks.add("configuration/step", std::vector{frame.step});
    chunks.add("particles/N", std::vector{static_cast<std::uint32_t>(frame.discs.size())});
    chunks.add("particles/position", positions, 3);
    chunks.add("particles/orientation", orientations, 4);
    chunks.add("bonds/N", std::vector{static_cast<std::uint32_t>(frame.bonds.size())});
    chunks.add("bonds/typeid", bond_types);
    chunks.add("bonds/group", bond_ends, 2);
    chunks.add("log/time", std::vector{frame.time});
    chunks.add("log/particles/cluster", clusters);
    chunks.end_frame();
}

}  // namespace

void write_gsd(const std::filesystem::path& file, std::size_t frames,
               const std::function<DiscFrame(std::size_t)>& fetch) {
    GsdChunks chunks(file);
    for (std::size_t frame = 0; frame < frames; ++frame) add_gsd_frame(chunks, fetch(frame), frame == 0);
    chunks.close();
}

}  // namespace vivace
