// Gmsh's .msh, versions 2.2 and 4.1, as text or binary. An element's tag is its physical group.

#include <unordered_map>
#include <utility>

#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace::meshes {
namespace {

class GmshReader {
public:
    explicit GmshReader(const std::filesystem::path& file) : in_(file) {}

    MeshFile read() {
        if (!equal_ignoring_case(in_.flowing().word("$MeshFormat"), "$MeshFormat"))
            in_.fail("a Gmsh file starts with $MeshFormat.");
        const double version = in_.flowing().number("the version");
        if (version != 4.1 && (version < 2 || version > 2.2))
            in_.fail("Gmsh format {} is not supported; save as 4.1 or 2.2.", version);
        blocks_ = version == 4.1;
        binary_ = in_.integer("0 for text or 1 for binary") == 1;
        const std::int64_t word_size = in_.integer("the size of a number");
        if (binary_ && (word_size != 8 || integer("1") != 1))
            in_.fail("only 64-bit little-endian binary files are supported.");
        end_section("meshformat");

        while (in_.next_row()) {
            const std::string name = lowercase(in_.word("a section"));
            if (!name.starts_with('$')) in_.fail("expected a section such as $Nodes, but found \"{}\".", excerpt(name));
            read_section(name.substr(1));
        }
        if (!builder_) in_.fail("there is no $Nodes section.");
        // A volume's face may carry several labels; any other element belongs to its first group.
        for (std::size_t i = 0; has_volume_ && i < further_labels_.size(); ++i)
            builder_->add(further_labels_[i].first, further_labels_[i].second, 0);
        MeshFile result{builder_->finish(), fmt::format("Gmsh {}", version), "", {in_.file()}, {}};
        for (auto& [tag, surface] : result.mesh.surfaces) surface.name = surface_names_[tag];
        return result;
    }

private:
    void read_section(const std::string& name) {
        if (name == "physicalnames") {
            read_names();
        } else if (name == "entities") {
            read_entities();
        } else if (name == "nodes") {
            if (builder_) in_.fail("there is a second $Nodes section; save the mesh as one model.");
            builder_.emplace(in_.file(), blocks_ ? read_node_blocks() : read_node_list());
        } else if (name == "elements") {
            if (!builder_) in_.fail("$Elements must come after $Nodes.");
            blocks_ ? read_element_blocks() : read_element_list();
        } else if (name == "parametricnodes") {
            in_.fail("parametric coordinates are read only from format 4.1; save as that, or without them.");
        } else if (name == "partitionedentities") {
            in_.fail("partitioned meshes are not supported; save the mesh whole.");
        } else {
            for (const std::string end = "$end" + name;
                 !in_.at_end() && !equal_ignoring_case(trimmed(in_.next_line()), end);) {
            }
            return;
        }
        end_section(name);
    }

    void end_section(const std::string& name) {
        const std::string_view found = in_.flowing().word("the end of the section");
        if (lowercase(found) != "$end" + name)
            in_.fail("the {} section should end here, by its counts, but \"{}\" follows.", name, excerpt(found));
    }

    template <class T> double binary() {
        return decode_number(in_.bytes(sizeof(T)).data(), NumberType::of<T>(), false);
    }
    std::int64_t integer(const char* what) {
        return binary_ ? static_cast<std::int64_t>(binary<std::int32_t>()) : in_.flowing().integer(what);
    }
    /// What version 4.1 stores in 64 bits.
    std::int64_t id(const char* what) {
        return binary_ && blocks_ ? static_cast<std::int64_t>(std::min(binary<std::uint64_t>(), 0x1p62))
                                  : integer(what);
    }
    std::size_t count(const char* things) {
        return binary_ && blocks_ ? in_.checked_count(id(things), things) : in_.flowing().count(things);
    }
    double real() { return binary_ ? binary<double>() : in_.flowing().number("a coordinate"); }
    Vec3 point() { return binary_ ? Vec3{{real(), real(), real()}} : read_point(in_.flowing()); }

    void read_names() {
        for (std::size_t left = in_.flowing().count("names"); left > 0; --left) {
            in_.next_row_with_name();
            const std::int64_t dimension = in_.integer("a dimension");
            const std::int64_t tag = in_.integer("a tag");
            const std::string_view name = in_.rest_of_row();
            if (dimension == 2) surface_names_[tag] = name;
        }
    }

    void read_entities() {
        const std::array counts{count("points"), count("curves"), count("surfaces"), count("volumes")};
        for (int dimension = 0; dimension < 4; ++dimension) {
            for (std::size_t left = counts[dimension]; left > 0; --left) {
                std::vector<std::int64_t>& groups = groups_[{dimension, integer("an entity's tag")}];
                for (int corner = 0; corner < (dimension == 0 ? 1 : 2); ++corner) point();
                for (std::size_t n = count("physical tags"); n > 0; --n)
                    groups.push_back(std::abs(integer("a physical tag")));
                if (groups.size() > limits::groups_of_entity)
                    in_.fail("an entity belongs to more than {} physical groups.", limits::groups_of_entity);
                for (std::size_t n = dimension == 0 ? 0 : count("bounding entities"); n > 0; --n)
                    integer("an entity's tag");
            }
        }
    }

    void add_node(std::int64_t node) {
        if (!index_.emplace(node, std::ssize(index_)).second) in_.fail("node {} is given twice.", node);
    }

    std::vector<Vec3> read_node_list() {
        std::vector<Vec3> points;
        for (std::size_t left = count("nodes"); left > 0; --left) {
            add_node(id("a node's number"));
            points.push_back(point());
        }
        return points;
    }

    /// Reads a section of blocks, and checks its total. `read_block(dimension, entity, kind, size)` reads one.
    template <class ReadBlock> void read_blocks(const char* things, const ReadBlock& read_block) {
        std::size_t blocks = count("blocks");
        const std::size_t total = count(things);
        id("the lowest number");
        id("the highest number");
        std::size_t found = 0;
        for (; blocks > 0; --blocks) {
            const std::array header{integer("a dimension"), integer("an entity's tag"), integer("a block's kind")};
            const std::size_t size = count(things);
            read_block(header[0], header[1], header[2], size);
            found += size;
        }
        if (found != total) in_.fail("the section announces {} {}, but its blocks hold {}.", total, things, found);
    }

    std::vector<Vec3> read_node_blocks() {
        std::vector<Vec3> points;
        read_blocks("nodes", [&](std::int64_t dimension, std::int64_t, std::int64_t parametric, std::size_t size) {
            for (std::size_t n = 0; n < size; ++n) add_node(id("a node's number"));
            for (std::size_t n = 0; n < size; ++n) {
                points.push_back(point());
                for (int k = 0; parametric != 0 && k < dimension; ++k) real();
            }
        });
        return points;
    }

    /// Reads an element's nodes, and adds it with its groups. A quadratic element lists its corners first.
    void read_element(std::int64_t type, std::span<const std::int64_t> groups) {
        static const std::map<std::int64_t, std::pair<std::size_t, std::size_t>> corners_and_nodes{
            {15, {1, 1}}, {1, {2, 2}}, {8, {2, 3}}, {2, {3, 3}}, {9, {3, 6}}, {4, {4, 4}}, {11, {4, 10}}};
        const auto shape = corners_and_nodes.find(type);
        if (shape == corners_and_nodes.end()) {
            const char* name = type == 3   ? "quadrangles"
                               : type == 5 ? "hexahedra"
                               : type == 6 ? "prisms"
                               : type == 7 ? "pyramids"
                                           : "elements";
            in_.fail("{} of type {} are not supported; only tetrahedra, triangles and lines are.", name, type);
        }
        const auto [corners, size] = shape->second;
        std::array<std::int64_t, 10> nodes{};
        for (std::size_t n = 0; n < size; ++n) {
            const std::int64_t node = binary_ ? id("") : in_.integer("a node's number");
            const auto known = index_.find(node);
            if (known == index_.end()) in_.fail("an element names node {}, which is not in $Nodes.", node);
            nodes[n] = known->second;
        }
        if (!binary_) in_.end_row("an element");
        if (corners == 1) return;
        has_volume_ = has_volume_ || corners == 4;
        for (const std::int64_t group : groups) {
            // Version 2 writes an element again for each of its groups.
            if (std::exchange(previous_, {type, nodes}) != std::pair{type, nodes}) {
                builder_->add(std::span(nodes).first(corners), group, binary_ ? 0 : in_.line());
            } else if (corners == 3) {
                further_labels_.push_back({{nodes[0], nodes[1], nodes[2]}, group});
            }
        }
    }

    void read_element_list() {
        std::int64_t type = 0;
        std::int64_t tags = 0;
        std::int64_t alike = 0;  // a binary file gives the type once for a run of elements
        for (std::size_t left = count("elements"); left > 0; --left) {
            if (!binary_) id("an element's number");
            if (!binary_ || alike == 0) {
                type = integer("an element's type");
                if (binary_) alike = integer("");
                tags = integer("the number of tags");
            }
            if (binary_) id(""), --alike;
            const std::int64_t group = tags > 0 ? integer("a tag") : 0;
            for (std::int64_t n = 1; n < tags; ++n) integer("a tag");
            read_element(type, {&group, 1});
        }
    }

    void read_element_blocks() {
        read_blocks("elements", [&](std::int64_t dimension, std::int64_t entity, std::int64_t type, std::size_t size) {
            std::vector<std::int64_t> groups = groups_[{dimension, entity}];
            if (groups.empty()) groups.resize(1);
            for (std::size_t n = 0; n < size; ++n) {
                id("an element's number");
                read_element(type, groups);
            }
        });
    }

    Scanner in_;
    bool blocks_ = false, binary_ = false, has_volume_ = false;
    std::map<std::int64_t, std::string> surface_names_;
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<std::int64_t>> groups_;  // by dimension and entity
    std::unordered_map<std::int64_t, std::int64_t> index_;
    std::optional<MeshBuilder> builder_;
    std::pair<std::int64_t, std::array<std::int64_t, 10>> previous_{};                  // element's type and nodes
    std::vector<std::pair<std::array<std::int64_t, 3>, std::int64_t>> further_labels_;  // triangles and groups
};

}  // namespace

MeshFile read_gmsh(const std::filesystem::path& file) { return GmshReader(file).read(); }

}  // namespace vivace::meshes
