// Row 17 with CVODE: BDF, its band solver and the exact Jacobian.
// Usage: cvode TOLERANCE      Prints the seconds that it took, and the largest error.
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunmatrix/sunmatrix_band.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { cells = 100000 };
static const double duration = 0.1;
static const double conduction = (cells + 1.0) * (cells + 1.0);

static int rates(double t, N_Vector state, N_Vector out, void* data) {
    const double* restrict u = N_VGetArrayPointer(state);
    double* restrict rate = N_VGetArrayPointer(out);
    rate[0] = (-2 * u[0] + u[1]) * conduction;
    for (int i = 1; i < cells - 1; ++i)
        rate[i] = (u[i - 1] - 2 * u[i] + u[i + 1]) * conduction;
    rate[cells - 1] = (u[cells - 2] - 2 * u[cells - 1]) * conduction;
    return 0;
}

static int jacobian(double t, N_Vector u, N_Vector rate, SUNMatrix matrix, void* data, N_Vector spare_1,
                    N_Vector spare_2, N_Vector spare_3) {
    for (int j = 0; j < cells; ++j) {
        double* column = SM_COLUMN_B(matrix, j);
        column[-1] = j > 0 ? conduction : 0;
        column[0] = -2 * conduction;
        column[1] = j + 1 < cells ? conduction : 0;
    }
    return 0;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char** argv) {
    if (argc != 2)
        return 2;
    const double tolerance = atof(argv[1]);
    const double begun = now();
    SUNContext context;
    SUNContext_Create(SUN_COMM_NULL, &context);
    N_Vector state = N_VNew_Serial(cells, context);
    double* u = N_VGetArrayPointer(state);
    for (int i = 0; i < cells; ++i)
        u[i] = sin(M_PI * (i + 1) / (cells + 1));
    void* solver = CVodeCreate(CV_BDF, context);
    SUNMatrix matrix = SUNBandMatrix(cells, 1, 1, context);
    double t = 0;
    if (CVodeInit(solver, rates, 0, state) || CVodeSStolerances(solver, tolerance, tolerance) ||
        CVodeSetLinearSolver(solver, SUNLinSol_Band(state, matrix, context), matrix) ||
        CVodeSetJacFn(solver, jacobian) || CVodeSetMaxNumSteps(solver, 10000) ||
        CVode(solver, duration, state, &t, CV_NORMAL)) {
        return 1;
    }
    const double seconds = now() - begun;
    const double left = exp(-4 * conduction * pow(sin(M_PI / (2 * (cells + 1))), 2) * duration);
    double error = 0;
    for (int i = 0; i < cells; ++i)
        error = fmax(error, fabs(u[i] - left * sin(M_PI * (i + 1) / (cells + 1))));
    printf("%g %g\n", seconds, error);
}
