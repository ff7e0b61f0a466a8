// Legacy .vtk unstructured grids, up to version 5.1, as text or big-endian binary.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace::meshes {
namespace {

/// VTK writes a blank in a name as %20.
std::string percent_decoded(std::string_view name) {
    std::string text;
    for (std::size_t i = 0; i < name.size(); ++i) {
        unsigned code = 0;
        const char* digits = name.data() + i + 1;
        const bool escaped =
            name[i] == '%' && i + 2 < name.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        text += escaped ? static_cast<char>(code) : name[i];
        i += escaped ? 2 : 0;
    }
    return text;
}

class LegacyReader {
public:
    explicit LegacyReader(const std::filesystem::path& file) : in_(file) {}

    VtkGrid read() {
        std::string first;
        while (first.empty() && !in_.at_end()) first = lowercase(trimmed(in_.next_line()));
        if (!first.starts_with("# vtk datafile version"))
            in_.fail("a legacy VTK file starts with \"# vtk DataFile Version\".");
        split_cells_ = first.find("version 5") != std::string::npos;
        for (std::string line; line != "ascii" && line != "binary";) {  // after the title, which may be empty
            if (in_.at_end()) in_.fail("the header does not say ASCII or BINARY.");
            line = lowercase(trimmed(in_.next_line()));
            binary_ = line == "binary";
        }
        for (std::string section = keyword(); !section.empty(); section = keyword()) read_section(section);
        return std::move(grid_);
    }

private:
    /// The next word after the METADATA that may follow any array, or "" at the end of the file.
    std::string_view heading() {
        while (!in_.flowing().at_row_end()) {
            const std::string_view word = in_.word("a keyword");
            if (!equal_ignoring_case(word, "METADATA")) return word;
            for (std::string_view line = word; !line.empty();) {
                line = trimmed(in_.next_line());
                // A component without a name has an empty line, which does not end the block.
                for (std::size_t n = 0; line == "COMPONENT_NAMES" && n < components_ && !in_.at_end(); ++n)
                    in_.next_line();
            }
        }
        return "";
    }
    std::string keyword() { return lowercase(heading()); }
    std::string type_name() { return lowercase(in_.word("a number type")); }

    NumberType number_type(const std::string& name) const {
        using Kind = NumberType::Kind;
        if (name == "float" || name == "double") return {Kind::real, name == "float" ? 4U : 8U};
        const Kind kind = name.starts_with("unsigned") || name.starts_with("vtktypeu") ? Kind::natural : Kind::integer;
        for (const auto& [ending, bytes] : {std::pair{"char", 1U},
                                            {"int8", 1U},
                                            {"short", 2U},
                                            {"int16", 2U},
                                            {"int", 4U},
                                            {"int32", 4U},
                                            {"idtype", 4U},
                                            {"long", 8U},
                                            {"int64", 8U}}) {
            if (name.ends_with(ending)) return {kind, bytes};
        }
        in_.fail("arrays of \"{}\" are not supported.", excerpt(name));
    }

    std::vector<double> numbers(std::size_t count, NumberType type) {
        in_.checked_count(static_cast<std::int64_t>(count), "numbers");
        require_room(in_.file(), static_cast<double>(count) * sizeof(double));
        std::vector<double> values(count);
        if (binary_) {
            const char* bytes = in_.bytes(count * type.bytes).data();
            for (std::size_t i = 0; i < count; ++i) values[i] = decode_number(bytes + i * type.bytes, type, true);
            return values;
        }
        for (double& value : values) {
            const std::string_view text = in_.flowing().word("a number");
            const auto parsed = parse_number<double>(text);  // an array that we do not use may hold NaN
            if (!parsed)
                in_.fail("found \"{}\" before the {} numbers that the section announces were over.", excerpt(text),
                         count);
            value = *parsed;
        }
        return values;
    }

    /// In binary, a string's length takes 8, 4, 2 or 1 bytes, as its first two bits say.
    void skip_string() {
        if (!binary_) return void(in_.next_line());
        const auto first = static_cast<unsigned char>(in_.bytes(1)[0]);
        std::size_t length = first & 0x3FU;
        for (const unsigned char byte : in_.bytes((8U >> (first >> 6)) - 1)) length = length << 8 | byte;
        in_.bytes(length);
    }

    void read_array(std::string_view name, std::size_t components, std::size_t tuples, const std::string& type) {
        components_ = components;
        const std::size_t count = components * tuples;
        if (type.ends_with("string")) {
            for (std::size_t left = in_.checked_count(static_cast<std::int64_t>(count), "strings"); left > 0; --left)
                skip_string();
        } else if (type == "bit") {
            numbers(binary_ ? (count + 7) / 8 : count, NumberType::of<std::uint8_t>());
        } else {
            std::vector<double> values = numbers(count, number_type(type));
            if (on_cells_) grid_.cell_arrays.push_back({percent_decoded(name), std::move(values)});
        }
    }

    /// VTK writes any scalars of one byte so, tags too. As text they are fractions of 255.
    void read_colors() {
        const std::string_view name = in_.word("an array's name");
        read_array(name, in_.count("components"), tuples_, "unsigned_char");
        if (binary_ || !on_cells_) return;
        for (double& value : grid_.cell_arrays.back().values) value = std::round(255 * value);
    }

    void read_cells() {
        const std::size_t count = in_.count("cells");
        const std::size_t size = in_.count("indices");
        if (split_cells_) {
            if (keyword() != "offsets" || count == 0) in_.fail("expected OFFSETS after CELLS.");
            grid_.ends = numbers(count, number_type(type_name()));
            grid_.ends.erase(grid_.ends.begin());
            if (keyword() != "connectivity") in_.fail("expected CONNECTIVITY after OFFSETS.");
            grid_.connectivity = numbers(size, number_type(type_name()));
            return;
        }
        const std::vector<double> rows = numbers(size, NumberType::of<std::int32_t>());
        for (auto row = rows.begin(); row != rows.end();) {
            if (!(*row >= 0 && *row < static_cast<double>(rows.end() - row)))
                in_.fail("the last cell has fewer nodes than it announces.");
            const auto end = row + 1 + static_cast<std::ptrdiff_t>(*row);
            grid_.connectivity.insert(grid_.connectivity.end(), row + 1, end);
            grid_.ends.push_back(static_cast<double>(grid_.connectivity.size()));
            row = end;
        }
        if (grid_.ends.size() != count) in_.fail("CELLS announces {} cells, but holds {}.", count, grid_.ends.size());
    }

    void read_field() {
        in_.word("the field's name");
        for (std::size_t left = in_.count("arrays"); left > 0; --left) {
            const std::string_view name = heading();
            if (name == "NULL_ARRAY") continue;
            const std::size_t components = in_.count("components");
            const std::size_t tuples = in_.count("tuples");
            read_array(name, components, tuples, type_name());
        }
    }

    void read_section(const std::string& section) {
        static const std::map<std::string, std::size_t> attributes{
            {"scalars", 1}, {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1},
            {"vectors", 3}, {"normals", 3},    {"tensors6", 6},     {"tensors", 9}};
        if (section == "dataset") {
            const std::string kind = keyword();
            if (kind != "unstructured_grid")
                in_.fail("the data set must be an UNSTRUCTURED_GRID, not {}.", excerpt(kind));
        } else if (section == "points") {
            const std::size_t count = in_.count("points");
            components_ = 3;
            grid_.points = numbers(3 * count, number_type(type_name()));
        } else if (section == "cells") {
            read_cells();
        } else if (section == "cell_types") {
            grid_.types = numbers(in_.count("cells"), NumberType::of<std::int32_t>());
        } else if (section == "cell_data" || section == "point_data") {
            on_cells_ = section == "cell_data";
            tuples_ = static_cast<std::size_t>(std::clamp<std::int64_t>(in_.integer("a count"), 0, 1L << 32));
        } else if (section == "field") {
            read_field();
        } else if (section == "color_scalars") {
            read_colors();
        } else if (section == "lookup_table") {
            in_.word("a table's name");
            numbers(4 * in_.count("colors"), NumberType::of<std::uint8_t>());
        } else if (section == "texture_coordinates") {
            const std::string_view name = in_.word("an array's name");
            const std::size_t components = in_.count("components");
            read_array(name, components, tuples_, type_name());
        } else if (attributes.contains(section)) {
            const std::string_view name = in_.word("an array's name");
            const std::string type = type_name();
            const std::size_t components =
                section == "scalars" && !in_.at_row_end() ? in_.count("components") : attributes.at(section);
            if (section == "scalars" && (keyword() != "lookup_table" || in_.rest_of_row().empty()))
                in_.fail("expected LOOKUP_TABLE after SCALARS.");
            read_array(name, components, tuples_, type);
        } else {
            in_.fail("expected a section such as POINTS or CELLS, but found \"{}\". Is the count before it too low?",
                     excerpt(section));
        }
    }

    Scanner in_;
    VtkGrid grid_;
    bool binary_ = false, split_cells_ = false, on_cells_ = false;
    std::size_t tuples_ = 0, components_ = 0;  // of the last array
};

}  // namespace

MeshFile read_legacy_vtk(const std::filesystem::path& file, const MeshArrays& arrays) {
    return from_vtk_grid(LegacyReader(file).read(), file, arrays, "legacy VTK");
}

}  // namespace vivace::meshes
