// Hundreds of events that wait for a crossing.
#include "simulation/trial.hpp"

#include <cmath>

namespace stepwell::engine::trial {
namespace {

constexpr int cell_count = 200;

/// v = a (1 - exp(-t)), and neighbours are alike in pairs.
std::string charging_cells(const std::string& event_lines) {
    return "[state.v]\nfor = 'i in 0..199'\nstart = 0\nrate = '4 - floor(i / 2) / 50 - v[i]'\n"
           "[state.hit]\nfor = 'i in 0..199'\nstart = 0\nheld = true\n"
           "[[event]]\nfor = 'i in 0..199'\nrises = 'v[i] - 1'\n" +
           event_lines;
}

double charged_at(std::size_t cell) {
    return -std::log1p(-1 / (4 - (std::floor(static_cast<double>(cell) / 2) / 50)));
}

TEST(ManyEvents, ThatOnlyRecordFireInOrderAndLeaveTheStepsAlone) {
    for (const Settings& settings :
         {controlled("dop853", 1), controlled("rodas5p", 1), fixed("rk4", 1, 0.01)}) {
        Simulation run = started(charging_cells("set = 'hit[i] = t * v[i]'\nonce = true\n"), settings);
        ASSERT_TRUE(run.advance_to(0.4));
        for (std::size_t i = 0; i < cell_count; ++i)
            EXPECT_NEAR(run.row()[cell_count + i], charged_at(i) < 0.4 ? charged_at(i) : 0, 1e-9) << i;
        run.step(UINT64_MAX);
        const std::vector<Firing> firings = run.take_firings();
        ASSERT_EQ(firings.size(), cell_count);
        for (std::size_t k = 0; k < cell_count; ++k) {
            EXPECT_EQ(firings[k].source, k);
            EXPECT_NEAR(firings[k].t, charged_at(k), 1e-9);
            EXPECT_NEAR(firings[k].row[k], 1, 1e-13);
            EXPECT_NEAR(firings[k].row[cell_count + k], firings[k].t, 1e-13);
        }
        EXPECT_EQ(run.state(), finished(charging_cells("when = 'v[i] < 0'\n"), settings).state());
    }
}

TEST(ManyEvents, ThatOnlyRecordEndWithAnEventThatStops) {
    const Simulation run =
        finished(charging_cells("[[event]]\nrises = 'v[100] - 1'\nstop = true\n"), controlled("tsit5", 1));
    EXPECT_NEAR(run.time(), charged_at(100), 1e-9);
    EXPECT_EQ(run.total_firings(), 102 + 1);
}

TEST(ManyEvents, ThatOnlyRecordSeeEveryCrossing) {
    const Simulation run = finished("[state.x]\nstart = 0\nvelocity = 1\nacceleration = '-x'\n"
                                    "[[event]]\nfor = 'i in 1..99'\ncrosses = 'x - i / 100'\nlog = false\n",
                                    controlled("dop853", -10));
    // Back to t = -10, x = sin(t) passes each level twice, and rises again to -sin(10) = 0.544.
    EXPECT_EQ(run.total_firings(), (2 * 99) + 54);
}

TEST(ManyEvents, ThatSetTheStateStopAtEachRoot) {
    Simulation run = finished(charging_cells("set = 'v[i] = -9'\n"), controlled("dop853", 1));
    const std::vector<double> times = firing_times(run);
    ASSERT_EQ(times.size(), cell_count);
    for (std::size_t k = 0; k < cell_count; ++k)
        EXPECT_NEAR(times[k], charged_at(k), 1e-9);
}

} // namespace
} // namespace stepwell::engine::trial
