#include "fuzz/samples.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace vivace::test {

std::string fcs_sample(const std::vector<std::vector<double>>& channels, char type, bool big_endian,
                       const std::string& keywords) {
    std::string text = fmt::format("/$MODE/L/$DATATYPE/{}/$BYTEORD/{}/$PAR/{}/$TOT/{}/{}", type,
                                   big_endian ? "4,3,2,1" : "1,2,3,4", channels.size(), channels[0].size(), keywords);
    for (std::size_t n = 1; n <= channels.size(); ++n)
        text += fmt::format("$P{0}N/C{0}/$P{0}B/{1}/$P{0}R/65536/", n, type == 'I' ? 16 : type == 'F' ? 32 : 64);
    std::string data;
    for (std::size_t event = 0; event < channels[0].size(); ++event) {
        for (const std::vector<double>& values : channels) {
            data += type == 'I'   ? bytes_of(static_cast<std::uint16_t>(values[event]), big_endian)
                    : type == 'F' ? bytes_of(static_cast<float>(values[event]), big_endian)
                                  : bytes_of(values[event], big_endian);
        }
    }
    const std::size_t start = 58 + text.size();
    return fmt::format("FCS3.1    {:8}{:8}{:8}{:8}{:8}{:8}", 58, start - 1, start, start + data.size() - 1, 0, 0) +
           text + data;
}

std::string fcs_with_supplement(const std::string& text) {
    constexpr std::size_t start = 256;
    std::string file =
        fcs_sample({{10, 20}}, 'F', false, fmt::format("$BEGINSTEXT/{}/$ENDSTEXT/{}/", start, start + text.size() - 1));
    file.resize(start, ' ');
    return file + text;
}

std::string nifti_sample(int version, bool big_endian) {
    std::string file(version == 1 ? 352 : 544, '\0');
    const auto put = [&]<class T>(std::size_t offset, std::initializer_list<T> numbers) {
        std::string bytes;
        for (const T number : numbers) bytes += bytes_of(number, big_endian);
        file.replace(offset, bytes.size(), bytes);
    };
    if (version == 1) {
        put(0, {348});
        put(344, {'n', '+', '1'});
        put(40, std::initializer_list<std::int16_t>{3, 2, 3, 2});
        put(70, {std::int16_t{4}});
        put(76, {1.F, 1.F, 2.F, 3.F});
        put(108, {352.F});
        put(252, {std::int16_t{1}});
    } else {
        put(0, {540});
        put(4, {'n', '+', '2'});
        put(16, std::initializer_list<std::int64_t>{3, 2, 3, 2});
        put(12, {std::int16_t{4}});
        put(168, {std::int64_t{544}});
        put(344, {0, 1});
        put(400, {1., 0., 0., 0., 0., 2., 0., 0., 0., 0., 3., 0.});
    }
    for (std::int16_t voxel = 0; voxel < 12; ++voxel) file += bytes_of(voxel, big_endian);
    return file;
}

std::string procell_sample(int protocol) {
    const auto text = [&](const std::string& words) {
        return protocol == 0 ? "S'" + words + "'\n" : "X" + bytes_of(static_cast<int>(words.size())) + words;
    };
    const auto real = [&](double x) { return protocol == 0 ? fmt::format("F{}\n", x) : "G" + bytes_of(x, true); };
    const std::string resting = "(" + text("resting") + real(0.25) + text("-") + text("-") + "l";
    const std::string dividing = "(" + text("dividing") + real(0.75) + real(48) + text("12.5") + "l";
    return std::string(protocol == 0 ? "" : "\x80\x02") + "cprocell\nProject\n" +
           (protocol == 0 ? "p1\n(tR" : "q\x01)\x81") + "(" + text("initial_file") + text("day0.txt") +
           text("simulation_time") + real(240) + text("populations") + "](" + resting + dividing + "edb.";
}

std::string deflated(const std::string& bytes, bool gzip) {
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

}  // namespace vivace::test
