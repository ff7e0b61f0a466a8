#include "vivace/io/particles/xyz.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vivace {

std::string to_xyz(const DiscFrame& frame) {
    std::vector<std::string> words = frame.disc_types;
    for (std::string& word : words)
        std::ranges::replace_if(
            word, [](unsigned char c) { return c <= ' '; }, '_');
    std::string text = fmt::format(
        "{0}\nLattice=\"{1} 0 0 0 {2} 0 0 0 1\" pbc=\"{3} {3} F\" Time={4:.12g} "
        "Properties=species:S:1:pos:R:3:id:I:1:radius:R:1:angle:R:1:cluster:I:1\n",
        frame.discs.size(), frame.size[0], frame.size[1], frame.periodic ? 'T' : 'F', frame.time);
    for (std::size_t id = 0; id < frame.discs.size(); ++id) {
        const DiscFrame::Disc& disc = frame.discs[id];
        text += fmt::format("{} {:.4f} {:.4f} 0 {} {} {:.5f} {}\n", words[disc.type], disc.x, disc.y, id, disc.radius,
                            disc.angle, disc.cluster);
    }
    return text;
}

}  // namespace vivace
