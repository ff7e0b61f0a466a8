#include "vivace/device/launch_voxels.cuh"
#include "vivace/models/agents/domain/exchange.hpp"
#include "vivace/models/agents/mechanics/contacts.hpp"
#include "vivace/models/agents/mechanics/forces.hpp"
#include "vivace/models/agents/mechanics/motion.hpp"
#include "vivace/models/agents/mechanics/search.hpp"
#include "vivace/models/agents/output/observables.hpp"
#include "vivace/models/agents/phenotype/division.hpp"
#include "vivace/models/agents/phenotype/phenotype.hpp"
#include "vivace/models/agents/substances/diffusion.hpp"
#include "vivace/models/agents/substances/secretion.hpp"
#include "vivace/models/agents/tissue/placement.hpp"

using namespace vivace::agents;

#define FOR_EACH_COLUMN(Kernel)             \
    VIVACE_FOR_EACH(Kernel<std::uint32_t>); \
    VIVACE_FOR_EACH(Kernel<std::uint64_t>); \
    VIVACE_FOR_EACH(Kernel<float>);         \
    VIVACE_FOR_EACH(Kernel<double>)

FOR_EACH_COLUMN(FillRows);
FOR_EACH_COLUMN(GatherRows);
FOR_EACH_COLUMN(PackColumn);
FOR_EACH_COLUMN(UnpackColumn);
VIVACE_FOR_EACH(MoveRows);
VIVACE_FOR_EACH(FindGone);

VIVACE_REDUCE(PlaceCells);
VIVACE_REDUCE(FitStoredCells);
VIVACE_FOR_EACH(UpdateChangedCell);

VIVACE_FOR_EACH(CountLayers);
VIVACE_FOR_EACH(FindMigrants);
VIVACE_FOR_EACH(MarkGone);
VIVACE_FOR_EACH(FindGhosts);
VIVACE_FOR_EACH(PackBodies);
VIVACE_FOR_EACH(CopyRows<Body>);
VIVACE_FOR_EACH(CopyRows<std::uint64_t>);

VIVACE_REDUCE(MeasureExtents);
VIVACE_FOR_EACH(FindBins);
VIVACE_FOR_EACH(MakeBodies);
VIVACE_FOR_EACH(ListCandidates);
VIVACE_FOR_EACH(FindRooms);
VIVACE_FOR_EACH(FillNeighborList<1>);
VIVACE_FOR_EACH(AddLargerNeighbors);

VIVACE_FOR_EACH(Forces<Law::quadratic, true>);
VIVACE_FOR_EACH(Forces<Law::quadratic, false>);
VIVACE_FOR_EACH(Forces<Law::cortex, false>);
VIVACE_FOR_EACH(Forces<Law::spring, false>);
VIVACE_FOR_EACH(ClearContacts);
VIVACE_FOR_EACH(ChooseContacts);
VIVACE_FOR_EACH(ReceiveContacts);
VIVACE_FOR_EACH(ResolveContacts);
VIVACE_FOR_EACH(ShowMeals);
VIVACE_FOR_EACH(Move<true>);
VIVACE_FOR_EACH(Move<false>);
VIVACE_FOR_EACH(Phenotype);
VIVACE_FOR_EACH(FindMothers);
VIVACE_FOR_EACH(Divide);

VIVACE_REDUCE(FindLargestRates);
VIVACE_FOR_EACH(Deposit);
VIVACE_FOR_EACH(MapCells);
VIVACE_FOR_EACH(KeyMaps);
VIVACE_FOR_EACH(ChainMaps);
VIVACE_FOR_EACH(ApplyMaps);
VIVACE_FOR_EACH(Assemble);
VIVACE_FOR_EACH(SweepLines);
VIVACE_FOR_EACH(CopyVoxels<double>);
VIVACE_FOR_EACH(CopyVoxels<std::int64_t>);
VIVACE_FOR_EACH(HoldFaces);
VIVACE_FOR_EACH_VOXEL(ForwardEuler);
VIVACE_FOR_EACH_VOXEL(ChebyshevStep);
VIVACE_FOR_EACH_VOXEL(WeighWalls);
VIVACE_REDUCE_VOXELS(MeasureSystem);
VIVACE_REDUCE_VOXELS(SumLevels);

VIVACE_REDUCE(SumCells);
VIVACE_REDUCE(SumSpread);
VIVACE_FOR_EACH(CountCells);
VIVACE_FOR_EACH(FindSection);
