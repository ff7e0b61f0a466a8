#include "vivace/models/tumor/model.hpp"

#include "vivace/models/tumor/mixture/case.hpp"

namespace vivace::tumor {

Model model() {
    return {
        "tumor",
        "How a vascular tumor grows and responds to therapy.",
        {{"simulate", "Grows a tumor from boxes, balls or a segmented scan.", make_case<MixtureCase>, /*revision=*/1}}};
}

}  // namespace vivace::tumor
