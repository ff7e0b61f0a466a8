#include "vivace/core/json_text.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/limits.hpp"

namespace vivace {
namespace {

/// Follows a parse without keeping anything, and stops it where it gets too deep. The parser's own callback would
/// spare a pass, but takes quadratic time on a list of objects, and does not serve CBOR.
class DepthGauge : public nlohmann::json_sax<Json> {
public:
    bool start_object(std::size_t /*size*/) override { return ++depth_ <= limits::nesting; }
    bool start_array(std::size_t /*size*/) override { return ++depth_ <= limits::nesting; }
    bool end_object() override { return depth_-- > 0; }
    bool end_array() override { return depth_-- > 0; }
    bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

    bool key(string_t&) override { return true; }
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const string_t&) override { return true; }
    bool string(string_t&) override { return true; }
    bool binary(binary_t&) override { return true; }

private:
    std::size_t depth_ = 0;
};

}  // namespace

Json parse_json(std::string_view text) {
    DepthGauge gauge;
    return Json::sax_parse(text, &gauge) ? Json::parse(text) : Json(Json::value_t::discarded);
}

Json parse_cbor(const std::vector<std::uint8_t>& bytes) {
    DepthGauge gauge;
    return Json::sax_parse(bytes, &gauge, Json::input_format_t::cbor) ? Json::from_cbor(bytes)
                                                                      : Json(Json::value_t::discarded);
}

std::string json_text(const Json& tree, int indent) {
    return tree.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace vivace
