#include "vivace/io/packed_text.hpp"

#include <libdeflate.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <memory>

namespace vivace {

std::string gzip_in_base64(std::string_view text) {
    constexpr int level = 4;
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    std::string bytes(libdeflate_gzip_compress_bound(compressor.get(), text.size()), '\0');
    bytes.resize(libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), bytes.data(), bytes.size()));

    using namespace boost::archive::iterators;
    using Base64 = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
    return std::string(Base64(bytes.cbegin()), Base64(bytes.cend())).append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace vivace
