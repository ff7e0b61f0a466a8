#pragma once

#include <string>

namespace vivace {

/// Text in a form that is small, can stand in a web page, and that a browser unpacks by itself.
std::string gzip_in_base64(std::string_view text);

}  // namespace vivace
