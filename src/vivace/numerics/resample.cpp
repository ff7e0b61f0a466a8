#include "vivace/numerics/resample.hpp"

namespace vivace {

template <class Real>
GridField<Real> averaged(const Grid<Real>& fine, const GridField<Real>& field, Grid<Real>& coarse) {
    GridField<Real> result = coarse.scratch();
    coarse.for_each(Average<Real>{Children<Real>::in(fine), field, result});
    return result;
}

template <class Real> GridField<Real> interpolated(Grid<Real>& coarse, GridField<Real>& field, Grid<Real>& fine) {
    GridField<Real> result = fine.scratch();
    coarse.exchange({{field}});
    fine.for_each(Interpolate<Real>{coarse.layout(), field, result});
    return result;
}

template GridField<float> averaged(const Grid<float>&, const GridField<float>&, Grid<float>&);
template GridField<double> averaged(const Grid<double>&, const GridField<double>&, Grid<double>&);
template GridField<float> interpolated(Grid<float>&, GridField<float>&, Grid<float>&);
template GridField<double> interpolated(Grid<double>&, GridField<double>&, Grid<double>&);

}  // namespace vivace
