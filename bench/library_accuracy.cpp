// Rows 8 and 9: error control at equal measured error. Row 9 also gives the work-precision plot.
#include "harness/plot.hpp"
#include "harness/solvers.hpp"

#include <algorithm>

namespace stepwell::bench {
namespace {

template <class Problem>
std::vector<Solver<Problem>> dop853_and_peers() {
    return {{"`dop853`", by_dop853<Problem>},
            {"odeint fehlberg78", odeint_fehlberg78<Problem>},
            {"GSL rk8pd", gsl_rk8pd<Problem>}};
}

const Timing& quickest(std::span<const Timing> times) {
    return *std::ranges::min_element(times, {}, &Timing::seconds);
}

void arenstorf() {
    const auto times = race_at_equal_error(dop853_and_peers<Arenstorf>(), Arenstorf::reference, 1e-6);
    report_ratio("Arenstorf orbit to an error of 1e-6", times[0], quickest(std::span(times).subspan(1)), 1);
}

void plot_work_and_precision(const std::vector<Solver<Pleiades>>& solvers) {
    std::vector<Curve> curves(solvers.size());
    for (int digits = 5; digits <= 14; ++digits) {
        std::vector<Pleiades::State> ends(solvers.size());
        std::vector<Contender> contenders;
        contenders.reserve(solvers.size());
        for (std::size_t i = 0; i < solvers.size(); ++i) {
            contenders.push_back(
                {solvers[i].name, [&, i] { ends[i] = solvers[i].solve(std::pow(10.0, -digits)); }});
        }
        const auto times = race(contenders, 1, 0.2);
        for (std::size_t i = 0; i < solvers.size(); ++i) {
            curves[i].name = solvers[i].name;
            curves[i].points.push_back({largest_difference(ends[i], Pleiades::reference), times[i].seconds});
        }
    }
    save_work_precision("Pleiades: time against measured error", curves);
}

void pleiades() {
    auto solvers = dop853_and_peers<Pleiades>();
    solvers.insert(solvers.begin(), {"`rkn12`", pleiades_by_rkn12});
    const auto times = race_at_equal_error(solvers, Pleiades::reference, 1e-10);
    const char* work = "Pleiades to an error of 1e-10";
    report_ratio(work, times[0], quickest(std::span(times).subspan(2)), 1.5);
    report_ratio(work, times[1], quickest(std::span(times).subspan(2)), 0);
    plot_work_and_precision(solvers);
}

const Row row_8{"8", arenstorf};
const Row row_9{"9", pleiades};

} // namespace
} // namespace stepwell::bench
