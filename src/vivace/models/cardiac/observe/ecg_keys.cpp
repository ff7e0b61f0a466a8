#include "vivace/models/cardiac/observe/ecg_keys.hpp"

namespace vivace::cardiac {

void EcgKeys::declare(Keys& keys) {
    keys.add("electrodes", electrodes,
             "Points outside the tissue, by name. RA, LA, LL and V1 to V6 make the 12 leads; without any, those are "
             "placed from the anatomy.")
        .unit("mm");
    keys.add("every", every, "Time between samples.").unit("ms").above(0).at_most(10);
    keys.add("conductivity", conductivity, "Of the surroundings.").unit("S/m").above(0);
}

Named<Vec3> standard_electrodes(const Anatomy& anatomy) {
    // In the torso, with x to the right, y to the front and z up; in mm from the middle of a cavity 80 mm long.
    constexpr std::array<Vec3, 9> places{{{{170, 0, 180}},
                                          {{-130, 0, 180}},
                                          {{-60, 0, -350}},
                                          {{50, 90, 25}},
                                          {{5, 95, 25}},
                                          {{-30, 95, 0}},
                                          {{-65, 85, -20}},
                                          {{-110, 45, -20}},
                                          {{-125, -5, -20}}}};
    const Vec3 up = normalized({{0.65, -0.5, 0.57}});
    const Vec3 anterior = normalized(cross(up, {{0.55, 0.83, 0.1}}));  // the second points to the right ventricle
    Named<Vec3> electrodes;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Vec3 p = (anatomy.length / 80) * places[i];
        electrodes.emplace_back(electrode_names[i], anatomy.origin + dot(p, cross(up, anterior)) * anatomy.lateral +
                                                        dot(p, anterior) * anatomy.anterior +
                                                        (dot(p, up) + anatomy.length / 2) * anatomy.up);
    }
    return electrodes;
}

}  // namespace vivace::cardiac
