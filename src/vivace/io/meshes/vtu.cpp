// VTK's XML unstructured grids: arrays as text, inline base64, or appended raw or base64; plain or under zlib.

#include <zlib.h>

#include <algorithm>
#include <pugixml.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/memory_error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace::meshes {
namespace {

// Messages from here lack the file's name, which read_vtu adds.

/// Bytes, from themselves or from base64. An array's header and its data may be encoded and padded apart.
class ByteStream {
public:
    ByteStream(std::string_view source, bool base64) : source_(source), base64_(base64) {}

    std::string take(double count) {
        if (count > static_cast<double>(source_.size() + 2)) cut_short();
        const auto size = static_cast<std::size_t>(count);
        std::string bytes(base64_ ? "" : source_.substr(0, size));
        source_.remove_prefix(bytes.size());
        while (bytes.size() < size) {
            if (source_.empty()) cut_short();
            const char letter = source_.front();
            source_.remove_prefix(1);
            if (letter == '=') bits_ = 0;
            const std::size_t digit = alphabet.find(letter);
            if (digit == std::string_view::npos) continue;
            held_ = held_ << 6 | digit;
            if ((bits_ += 6) >= 8) bytes += static_cast<char>(held_ >> (bits_ -= 8));
        }
        return bytes;
    }

private:
    static constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    [[noreturn]] static void cut_short() {
        throw InputError("an array is shorter than its header says; the file may be cut off.");
    }

    std::string_view source_;
    bool base64_;
    std::size_t held_ = 0;
    int bits_ = 0;
};

NumberType number_type(std::string_view name) {
    using Kind = NumberType::Kind;
    for (const auto& [prefix, kind] :
         {std::pair{"Float", Kind::real}, {"Int", Kind::integer}, {"UInt", Kind::natural}}) {
        for (std::size_t bytes = kind == Kind::real ? 4 : 1; bytes <= 8; bytes *= 2) {
            if (name == prefix + std::to_string(8 * bytes)) return {kind, bytes};
        }
    }
    throw InputError("arrays of \"{}\" are not supported.", excerpt(name));
}

class VtuReader {
public:
    VtuReader(std::string_view content, std::filesystem::path file)
        : file_(std::move(file)), numbers_left_(limits::unpacked_numbers(static_cast<double>(content.size()))) {
        // Appended data may be raw bytes, which are not XML.
        std::string xml(content.substr(0, content.find("<AppendedData")));
        if (const std::size_t start = content.find('_', xml.size()); start != std::string_view::npos) {
            appended_ = content.substr(start + 1);
            xml += std::string(content.substr(xml.size(), start - xml.size())) + "</AppendedData></VTKFile>";
        }
        if (const auto parsed = document_.load_buffer(xml.data(), xml.size()); !parsed) {
            const auto line = 1 + std::count(xml.begin(), xml.begin() + std::min(parsed.offset, std::ssize(xml)), '\n');
            throw InputError("the XML is not valid at line {}: {}.", line, parsed.description());
        }
        root_ = document_.child("VTKFile");
        big_endian_ = text(root_, "byte_order") == "BigEndian";
        const std::string_view compressor = text(root_, "compressor");
        compressed_ = !compressor.empty();
        if (compressed_ && compressor != "vtkZLibDataCompressor")
            throw InputError("{} is not supported; save with zlib or without compression.", excerpt(compressor));
    }

    VtkGrid read() {
        const pugi::xml_node piece = root_.child("UnstructuredGrid").child("Piece");
        if (!piece || piece.next_sibling("Piece")) throw InputError("it must hold an UnstructuredGrid in one piece.");
        const auto cells = [&](const char* name) {
            return numbers(piece.child("Cells").find_child_by_attribute("Name", name));
        };
        VtkGrid grid{numbers(piece.child("Points").child("DataArray")),
                     cells("connectivity"),
                     cells("offsets"),
                     cells("types"),
                     {}};
        for (const auto& [count, found] :
             {std::pair{"NumberOfPoints", grid.points.size() / 3}, {"NumberOfCells", grid.types.size()}}) {
            if (piece.attribute(count).as_ullong() != found)
                throw InputError("{} is {}, but there are {}.", count, excerpt(text(piece, count)), found);
        }
        for (const pugi::xml_node array : piece.child("CellData").children("DataArray")) {
            if (text(array, "type") == "String" || text(array, "type") == "Bit") continue;
            grid.cell_arrays.push_back({std::string(text(array, "Name")), numbers(array)});
        }
        return grid;
    }

private:
    static std::string_view text(pugi::xml_node node, const char* attribute) {
        return node.attribute(attribute).value();
    }

    double header_word(ByteStream& stream) const {
        const NumberType type{NumberType::Kind::natural, text(root_, "header_type") == "UInt64" ? 8U : 4U};
        return decode_number(stream.take(static_cast<double>(type.bytes)).data(), type, big_endian_);
    }

    /// Counts an array before it is unpacked. Arrays may share their appended bytes, so the count is the file's.
    double admit(double bytes, NumberType type) {
        const double numbers = bytes / static_cast<double>(type.bytes);
        if ((numbers_left_ -= numbers) < 0)
            throw InputError("its arrays unpack to more numbers than a mesh in a file of this size can have.");
        require_room(file_.filename(), bytes + numbers * sizeof(double));
        return bytes;
    }

    std::string inflate(ByteStream& stream, NumberType type) {
        const double blocks = header_word(stream);
        const double full = header_word(stream);
        const double last = header_word(stream);
        std::vector<double> sizes;
        while (static_cast<double>(sizes.size()) < blocks) sizes.push_back(header_word(stream));
        std::string bytes;
        if (blocks > 0)
            bytes.reserve(static_cast<std::size_t>(admit((blocks - 1) * full + (last > 0 ? last : full), type)));
        for (const double& size : sizes) {
            const std::string packed = stream.take(size);
            const auto wanted = static_cast<uLongf>(&size == &sizes.back() && last > 0 ? last : full);
            uLongf got = wanted;
            bytes.resize(bytes.size() + wanted);
            const int status = uncompress(reinterpret_cast<Bytef*>(bytes.data() + bytes.size() - wanted), &got,
                                          reinterpret_cast<const Bytef*>(packed.data()), packed.size());
            if (status != Z_OK || got != wanted) throw InputError("a compressed array is damaged.");
        }
        return bytes;
    }

    static std::vector<double> ascii_numbers(std::string_view rest) {
        std::vector<double> values;
        while (!(rest = trimmed(rest)).empty()) {
            const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
            const auto value = parse_number<double>(word);
            if (!value) throw InputError("expected a number in an array, but found \"{}\".", excerpt(word));
            values.push_back(*value);
            rest.remove_prefix(word.size());
        }
        return values;
    }

    std::vector<double> numbers(pugi::xml_node array) {
        if (!array) throw InputError("it lacks its points, or its cells' connectivity, offsets or types.");
        if (text(array, "format") == "ascii") return ascii_numbers(array.child_value());
        const std::size_t offset = std::min<std::size_t>(array.attribute("offset").as_ullong(), appended_.size());
        ByteStream stream =
            text(array, "format") == "appended"
                ? ByteStream(appended_.substr(offset), text(root_.child("AppendedData"), "encoding") == "base64")
                : ByteStream(array.child_value(), true);
        const NumberType type = number_type(text(array, "type"));
        const std::string bytes = compressed_ ? inflate(stream, type) : stream.take(header_word(stream));
        if (!compressed_) admit(static_cast<double>(bytes.size()), type);
        std::vector<double> values(bytes.size() / type.bytes);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = decode_number(&bytes[i * type.bytes], type, big_endian_);
        return values;
    }

    std::filesystem::path file_;
    double numbers_left_;
    pugi::xml_document document_;
    pugi::xml_node root_;
    std::string_view appended_;
    bool big_endian_ = false, compressed_ = false;
};

}  // namespace

MeshFile read_vtu(const std::filesystem::path& file, const MeshArrays& arrays) {
    const std::string content = read_file(file);
    VtkGrid grid;
    try {
        grid = VtuReader(content, file).read();
    } catch (const MemoryError&) {
        throw;
    } catch (const InputError& error) {
        throw InputError("{}: {}", file.string(), error.what());
    }
    return from_vtk_grid(grid, file, arrays, "VTU");
}

}  // namespace vivace::meshes
