// The problem of `vivace bench multigrid-cpu`, solved by hypre's PFMG on one core. With Debian's libhypre-dev:
//
//     mpicc -O2 -I/usr/include/hypre bench/hypre_multigrid.c -o build/hypre_multigrid -lHYPRE -lm
//     build/hypre_multigrid
//
// It tries PFMG's best settings, and times set-up and solve. PFMG stops on the 2-norm of the residual.

#include <HYPRE_struct_ls.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { n = 128, count = n * n * n };
static const double h = 1.0 / n;
static int low[3] = {0, 0, 0}, high[3] = {n - 1, n - 1, n - 1};

static double exact(const int p[3]) {
    return sin(M_PI * h * (p[0] + 0.5)) * sin(M_PI * h * (p[1] + 0.5)) * sin(M_PI * h * (p[2] + 0.5));
}

// The diagonal and the three lower neighbors: the matrix is symmetric.
static void assemble(double* entries, double* source) {
    for (int i = 0; i < count; ++i) {
        const int p[3] = {i % n, i / n % n, i / n / n};
        const double k = 1 + h * (p[0] + p[1] + p[2] + 1.5);
        double* row = entries + 4 * (size_t)i;
        source[i] = 3 * M_PI * M_PI * k * exact(p);
        for (int axis = 0; axis < 3; ++axis) {
            const double below = (k - h / 2) / (h * h), above = (k + h / 2) / (h * h);
            row[0] += (p[axis] == 0 ? 2 : 1) * below + (p[axis] == n - 1 ? 2 : 1) * above;
            row[1 + axis] = p[axis] == 0 ? 0 : -below;
            source[i] -= exact(p) * M_PI / tan(M_PI * h * (p[axis] + 0.5));
        }
    }
}

static HYPRE_StructVector vector_of(HYPRE_StructGrid grid, double* values) {
    HYPRE_StructVector vector;
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vector);
    HYPRE_StructVectorInitialize(vector);
    if (values) HYPRE_StructVectorSetBoxValues(vector, low, high, values);
    HYPRE_StructVectorAssemble(vector);
    return vector;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    HYPRE_Init();
    double* entries = calloc(4 * (size_t)count, sizeof(double));
    double* values = calloc(count, sizeof(double));
    assemble(entries, values);

    HYPRE_StructGrid grid;
    HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid);
    HYPRE_StructGridSetExtents(grid, low, high);
    HYPRE_StructGridAssemble(grid);
    HYPRE_StructStencil stencil;
    int offsets[4][3] = {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, all[4] = {0, 1, 2, 3};
    HYPRE_StructStencilCreate(3, 4, &stencil);
    for (int i = 0; i < 4; ++i) HYPRE_StructStencilSetElement(stencil, i, offsets[i]);
    HYPRE_StructMatrix matrix;
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &matrix);
    HYPRE_StructMatrixSetSymmetric(matrix, 1);
    HYPRE_StructMatrixInitialize(matrix);
    HYPRE_StructMatrixSetBoxValues(matrix, low, high, 4, all, entries);
    HYPRE_StructMatrixAssemble(matrix);
    HYPRE_StructVector source = vector_of(grid, values);

    for (int setting = 0; setting < 4; ++setting) {
        const int red_black = setting / 2, sweeps = 1 + setting % 2;
        HYPRE_StructVector unknown = vector_of(grid, NULL);
        HYPRE_StructSolver solver;
        const clock_t start = clock();
        HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &solver);
        HYPRE_StructPFMGSetTol(solver, 1e-8);
        HYPRE_StructPFMGSetRelaxType(solver, red_black ? 2 : 1);
        HYPRE_StructPFMGSetRAPType(solver, red_black);
        HYPRE_StructPFMGSetNumPreRelax(solver, sweeps);
        HYPRE_StructPFMGSetNumPostRelax(solver, sweeps);
        HYPRE_StructPFMGSetup(solver, matrix, source, unknown);
        HYPRE_StructPFMGSolve(solver, matrix, source, unknown);
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

        int cycles;
        double error = 0;
        HYPRE_StructPFMGGetNumIterations(solver, &cycles);
        HYPRE_StructVectorGetBoxValues(unknown, low, high, values);
        for (int i = 0; i < count; ++i) error = fmax(error, fabs(values[i] - exact((int[]){i % n, i / n % n, i / n / n})));
        printf("%s V(%d,%d): %.3f s, %d cycles, largest error %.4g\n", red_black ? "red-black" : "Jacobi", sweeps,
               sweeps, seconds, cycles, error);
        HYPRE_StructPFMGDestroy(solver);
        HYPRE_StructVectorDestroy(unknown);
    }
    HYPRE_Finalize();
    MPI_Finalize();
}
