#include "vivace/core/json_text.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/limits.hpp"

namespace vivace {
namespace {

/// Builds the tree of a parse, and stops that where it gets too deep. The library's own builder searches an object for
/// each new key, which takes minutes for the values of a large case.
class TreeBuilder final : public nlohmann::json_sax<Json> {
public:
    explicit TreeBuilder(Json& tree) : tree_(tree) {}

    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }
    bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

    bool key(string_t& name) override {
        open_.back().get_ref<Json::object_t&>().emplace_back(std::move(name), Json());
        return true;
    }
    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& value) override { return add(std::move(value)); }

private:
    bool open(Json empty) {
        open_.push_back(std::move(empty));
        return open_.size() <= limits::nesting;
    }
    bool close() {
        Json whole = std::move(open_.back());
        open_.pop_back();
        return add(std::move(whole));
    }
    bool add(Json value) {
        Json& place = open_.empty()             ? tree_
                      : open_.back().is_array() ? open_.back().emplace_back()
                                                : open_.back().back();
        place = std::move(value);
        return true;
    }

    Json& tree_;
    std::vector<Json> open_;  // from the outermost on
};

template <class Input> Json parse_tree(const Input& input, Json::input_format_t format) {
    Json tree;
    TreeBuilder builder(tree);
    if (!Json::sax_parse(input, &builder, format)) return Json::value_t::discarded;
    return tree;
}

}  // namespace

Json parse_json(std::string_view text) { return parse_tree(text, Json::input_format_t::json); }

Json parse_cbor(const std::vector<std::uint8_t>& bytes) { return parse_tree(bytes, Json::input_format_t::cbor); }

std::string json_text(const Json& tree, int indent) {
    return tree.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace vivace
