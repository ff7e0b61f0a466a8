#include "vivace/io/meshes/igb.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "vivace/core/error.hpp"

namespace vivace {

void write_igb(const std::filesystem::path& file, std::size_t nodes, const std::vector<double>& times,
               const std::function<std::vector<float>(std::size_t)>& fetch) {
    const std::string header = fmt::format(
        "x:{} y:1 z:1 t:{} type:float systeme:little_endian\r\norg_t:{:g} inc_t:{:g} dim_t:{:g} unites_t:ms "
        "unites:mV\r\n",
        nodes, times.size(), times[0], times.size() > 1 ? times[1] - times[0] : 1, times.back() - times[0]);
    std::ofstream stream(file, std::ios::binary);
    stream << fmt::format("{:1023}\f", header);
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
        const std::vector<float> values = fetch(frame);
        stream.write(reinterpret_cast<const char*>(values.data()),
                     static_cast<std::streamsize>(values.size() * sizeof(float)));
    }
    stream.close();
    if (!stream) throw SystemError("cannot write {}: {}.", file.string(), std::strerror(errno));
}

}  // namespace vivace
