// A task's Case leads to the rest. That of `simulate`, in mixture/, has these parts:
//
//     parameters  its keys
//     inputs      what is prepared from them, with the help of setup/
//     stepper     one step of the kernels in equations/, on a state
//     observer    the series and the fields
//     report      the results, and the figures and images of output/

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
