// An integrator with contacts that is edited as it goes.
#include <stepwell/contact.hpp>
#include <stepwell/integrate.hpp>

#include <gtest/gtest.h>

namespace stepwell::test {
namespace {

/// Thrust passes the weight at t = 1.25.
constexpr auto growing_thrust = [](double t, double /*x*/, double /*v*/) { return (8 * t) - 10; };
constexpr auto velocity_of_rocket = [](double /*t*/, double /*x*/, double v) { return v; };

auto launch_pad(double level) {
    return contact(body(), plane(level, 1.0, {.restitution = 0}));
}

auto rocket_on_its_pad() {
    return integrator(dopri5, growing_thrust, 0.0, 0.0, {.to = 3, .max_steps = 5000}, launch_pad(0),
                      crosses(velocity_of_rocket, restart));
}

TEST(EditedContacts, TheSameFunctionsAfterEveryStepAreAsTheSameState) {
    auto given_functions = rocket_on_its_pad();
    auto given_state = rocket_on_its_pad();
    while (given_functions.step()) {
        given_functions.set_functions(growing_thrust, launch_pad(0), crosses(velocity_of_rocket, restart));
        given_state.step();
        const auto [x, v] = given_state.state();
        given_state.set_state(x, v);
        ASSERT_EQ(given_functions.time(), given_state.time());
        ASSERT_EQ(given_functions.state(), given_state.state());
    }
    EXPECT_EQ(given_functions.outcome().status, Status::ok);
    EXPECT_NEAR(std::get<1>(given_functions.state()), 4 * 1.75 * 1.75, 1e-7);
}

TEST(EditedContacts, ABodyAtRestFallsWhenItsFloorIsLowered) {
    auto run = rocket_on_its_pad();
    ASSERT_TRUE(run.advance_to(0.5));
    run.set_functions(growing_thrust, launch_pad(-100), crosses(velocity_of_rocket, restart));
    ASSERT_TRUE(run.advance_to(1));
    EXPECT_NEAR(std::get<1>(run.state()), -2, 1e-7); // the integral of 8 t - 10 from 0.5 to 1
}

} // namespace
} // namespace stepwell::test
