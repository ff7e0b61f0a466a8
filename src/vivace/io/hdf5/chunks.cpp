#include "vivace/io/hdf5/chunks.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <numeric>

namespace vivace::hdf5 {
namespace {

constexpr std::size_t chunk_bytes = 1 << 18;

/// The first axis whose entries each fit in a chunk.
std::size_t axis_to_cut(const Shape& array, NumberType type) {
    std::size_t axis = 0;
    while (size_of(std::span(array).subspan(axis + 1)) * type.bytes > chunk_bytes) ++axis;
    return axis;
}

/// Even along that axis, so that the last chunk has little padding.
std::size_t chunk_length(const Shape& array, NumberType type) {
    const std::size_t axis = axis_to_cut(array, type);
    const std::size_t longest = chunk_bytes / type.bytes / size_of(std::span(array).subspan(axis + 1));
    const std::size_t chunks = (array[axis] + longest - 1) / longest;
    return (array[axis] + chunks - 1) / chunks;
}

template <class T> std::unique_ptr<T, void (*)(T*)> owned(T* coder, void (*release)(T*)) {
    if (coder == nullptr) throw std::bad_alloc();
    return {coder, release};
}

libdeflate_compressor* compressor() {
    thread_local const auto own = owned(libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    return own.get();
}

libdeflate_decompressor* decompressor() {
    thread_local const auto own = owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    return own.get();
}

/// Calls `work(word)` with an unsigned integer of that many bytes.
template <class Work> void with_word(std::size_t bytes, const Work& work) {
    bytes == 8   ? work(std::uint64_t{})
    : bytes == 4 ? work(std::uint32_t{})
    : bytes == 2 ? work(std::uint16_t{})
                 : work(std::uint8_t{});
}

/// Calls `move(first, count)` on pieces whose count is a constant, but for the last few. The compiler vectorizes those.
template <class Move> void in_batches(std::size_t count, const Move& move) {
    constexpr std::size_t batch = 64;
    std::size_t first = 0;
    for (; first + batch <= count; first += batch) move(first, std::integral_constant<std::size_t, batch>());
    for (; first < count; ++first) move(first, std::integral_constant<std::size_t, 1>());
}

/// The shuffle filter: a plane of all numbers' lowest bytes, then one of their next bytes, and so on.
template <class Word> void to_planes(std::span<const std::byte> numbers, std::uint8_t* planes, std::size_t capacity) {
    in_batches(numbers.size() / sizeof(Word), [&](std::size_t first, auto count) {
        std::array<Word, count> words;
        std::memcpy(words.data(), &numbers[first * sizeof(Word)], sizeof words);
        for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
            std::uint8_t* const to = planes + plane * capacity + first;
            for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<std::uint8_t>(words[i] >> 8 * plane);
        }
    });
}

template <class Word> void from_planes(const std::uint8_t* planes, std::size_t capacity, std::span<std::byte> numbers) {
    in_batches(numbers.size() / sizeof(Word), [&](std::size_t first, auto count) {
        std::array<Word, count> words{};
        for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
            const std::uint8_t* const from = planes + plane * capacity + first;
            for (std::size_t i = 0; i < count; ++i) words[i] |= static_cast<Word>(Word{from[i]} << 8 * plane);
        }
        std::memcpy(&numbers[first * sizeof(Word)], words.data(), sizeof words);
    });
}

/// Whether samples from all over a plane hardly shrink.
bool is_noise(std::span<const std::uint8_t> plane) {
    constexpr std::size_t places = 8;
    constexpr std::size_t length = 256;
    std::array<std::uint8_t, places * length> samples;
    std::array<std::uint8_t, samples.size() * 7 / 8> packed;
    if (plane.size() < 4 * samples.size()) return false;
    for (std::size_t place = 0; place < places; ++place)
        std::copy_n(&plane[plane.size() * place / places], length, &samples[place * length]);
    return libdeflate_deflate_compress(compressor(), samples.data(), samples.size(), packed.data(), packed.size()) == 0;
}

/// As blocks of DEFLATE that are not compressed, and not the last (RFC 1951, section 3.2.4).
void append_verbatim(std::span<const std::uint8_t> bytes, std::string& stream) {
    while (!bytes.empty()) {
        const std::size_t length = std::min<std::size_t>(bytes.size(), 0xFFFF);
        for (const std::size_t byte : {0UL, length, length >> 8, ~length, ~length >> 8})
            stream += static_cast<char>(byte);
        stream.append(reinterpret_cast<const char*>(bytes.data()), length);
        bytes = bytes.subspan(length);
    }
}

}  // namespace

std::size_t size_of(std::span<const std::size_t> shape) {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

Chunking::Chunking(const Shape& array, NumberType type)
    : Chunking(array, axis_to_cut(array, type), chunk_length(array, type)) {}

Chunking::Chunking(const Shape& array, std::size_t axis, std::size_t length)
    : array_(array), chunk_(array), block_(size_of(std::span(array).subspan(axis))) {
    std::fill_n(chunk_.begin(), axis, 1);
    chunk_[axis] = length;
}

std::optional<Chunking> Chunking::with_shape(const Shape& array, const Shape& chunk) {
    if (chunk.size() != array.size() || size_of(array) == 0) return {};
    std::size_t axis = 0;
    while (axis + 1 < chunk.size() && chunk[axis] == 1) ++axis;
    const Chunking found(array, axis, std::clamp<std::size_t>(chunk[axis], 1, array[axis]));
    return found.shape() == chunk ? std::optional(found) : std::nullopt;
}

Shape Chunking::corner(std::size_t chunk) const {
    Shape index(array_.size());
    for (std::size_t axis = index.size(), rest = first(chunk); axis-- > 0; rest /= array_[axis])
        index[axis] = rest % array_[axis];
    return index;
}

// The low bytes of real numbers are mostly noise, on which a compressor spends most of its time for nothing. They come
// first, so the stream (RFC 1950) can begin with them as they are.
std::string compressed(std::span<const std::byte> numbers, NumberType type, std::size_t capacity) {
    thread_local std::vector<std::uint8_t> planes;
    planes.assign(capacity * type.bytes, 0);
    with_word(type.bytes, [&]<class Word>(Word) { to_planes<Word>(numbers, planes.data(), capacity); });
    std::span<const std::uint8_t> rest = planes;
    std::string stream = "\x78\x01";
    stream.reserve(planes.size() + 1024);
    while (type.kind == NumberType::Kind::real && rest.size() > capacity && is_noise(rest.first(capacity))) {
        append_verbatim(rest.first(capacity), stream);
        rest = rest.subspan(capacity);
    }
    thread_local std::string packed;
    packed.resize(std::max(packed.size(), libdeflate_deflate_compress_bound(compressor(), rest.size())));
    stream.append(packed, 0,
                  libdeflate_deflate_compress(compressor(), rest.data(), rest.size(), packed.data(), packed.size()));
    const std::uint32_t checksum = libdeflate_adler32(1, planes.data(), planes.size());
    for (const int shift : {24, 16, 8, 0}) stream += static_cast<char>(checksum >> shift);
    return stream;
}

bool expand(std::string_view stored, NumberType type, std::size_t capacity, std::size_t skipped,
            std::span<std::byte> numbers) {
    thread_local std::vector<std::uint8_t> planes;
    planes.resize(capacity * type.bytes);
    if (libdeflate_zlib_decompress(decompressor(), stored.data(), stored.size(), planes.data(), planes.size(),
                                   nullptr) != LIBDEFLATE_SUCCESS)
        return false;
    with_word(type.bytes, [&]<class Word>(Word) { from_planes<Word>(&planes[skipped], capacity, numbers); });
    return true;
}

}  // namespace vivace::hdf5
