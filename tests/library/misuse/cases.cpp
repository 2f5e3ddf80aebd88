// Each case must fail with one error, which has the words in its comment. With no case the file compiles.
#include <stepwell/solution.hpp>

#include <span>
#include <vector>

using namespace stepwell;
using Pair = std::array<double, 2>;

void misuse(double x, double v, Tick tick) {
    const auto decay = [](double, const auto& y) { return y; };
    const auto drag = [](double, double, double speed) { return -speed; };
    step(verlet, drag, x, v, tick);
    step(rk4, decay, x, tick);

#if CASE == 1 // a state is made of float, double or long double
    int count = 0;
    step(rk4, decay, count, tick);
#elif CASE == 2  // static auto fields
    struct {
        double height, speed;
    } unnamed{};
    step(rk4, decay, unnamed, tick);
#elif CASE == 3  // std::tie
    struct Copies {
        double height;
        static auto fields(Copies& c) { return std::make_tuple(c.height); }
    } copies{};
    step(rk4, decay, copies, tick);
#elif CASE == 4  // non-const
    const double fixed = 0;
    step(rk4, decay, fixed, tick);
#elif CASE == 5  // callable as f(t, y)
    step(rk4, [](double y) { return y; }, x, tick);
#elif CASE == 6  // not as both
    step(verlet, [](auto...) { return 0.0; }, x, v, tick);
#elif CASE == 7  // needs a position and a velocity
    step(verlet, decay, x, tick);
#elif CASE == 8  // reads the velocity
    step(yoshida4, drag, x, v, tick);
#elif CASE == 9  // reads the velocity
    step(rkn6, drag, x, v, tick);
#elif CASE == 10 // <stepwell/implicit.hpp>
    step(backward_euler, decay, x, tick);
#elif CASE == 11 // must return the state's type
    Pair pair{};
    step(rk4, [](double, const Pair&) { return 1.0; }, pair, tick);
#elif CASE == 12 // must return its result
    step(rk4, [](double, double) {}, x, tick);
#elif CASE == 13 // f(t, x, v, w)
    double fuel = 0;
    step(rk4, drag, x, v, fuel, tick);
#elif CASE == 14 // a Workspace lists the types
    Workspace<double> workspace;
    step(rk4, drag, x, v, tick, workspace);
#elif CASE == 15 // a state is made of
    std::span<double> view(&x, 1);
    step(rk4, decay, view, tick);
#elif CASE == 16 // static auto fields
    struct {
        double x;
        float y, fuel;
    } hidden{};
    step(rk4, decay, hidden, tick);
#elif CASE == 17 // {t, dt}
    step(verlet, drag, x, v, {0.1});
#elif CASE == 18 // by plain reference
    step(rk4, in_place([](double, double y, auto rate) { rate = -y; }), x, tick);
#elif CASE == 19 // by plain reference
    step(verlet, in_place(drag), x, v, tick);
#elif CASE == 20 // by plain reference
    double fuel = 0;
    step(rk4, in_place([](double, double, double, double, double& a, double burn) { a = burn = 1; }), x, v,
         fuel, tick);
#elif CASE == 21 // an action takes the time and all
    (void)integrate(dopri5, drag, x, v, {.to = 1}, every(0.1, [](double, double) {}));
#elif CASE == 22 // a Solution lists the types
    Solution<double> solution;
    (void)integrate(dopri5, drag, x, v, {.to = 1}, keep(solution));
#endif
}
