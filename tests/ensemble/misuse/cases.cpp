// Each case must fail with one error, which has the words in its comment. With no case the file compiles.
#include <stepwell/ensemble.hpp>

#include <algorithm>
#include <vector>

using namespace stepwell;

void misuse(std::vector<double>& x, std::vector<double>& v, Tick tick) {
    const auto rates = [](auto /*t*/, auto y) {
#if CASE == 1 // stepwell::select
        return y < 0 ? y : -y;
#elif CASE == 2 // stepwell::select
        if (y > 0 && y != 1)
            return -y;
        return y;
#elif CASE == 3 // stepwell::max
        return std::max(y, -y);
#elif CASE == 4 // bool
        const bool negative = y < 0;
        return negative ? y : -y;
#elif CASE == 5 // must return the type of the state
        return std::array{y, y};
#else
        return select(y < 0, y, -y);
#endif
    };
    step_all(euler, rates, Members{x}, tick);
#if CASE == 6 // a(t, x) or as a(t, x, v)
    step_all(verlet, [](auto t) { return t; }, Members{x, v}, tick);
#elif CASE == 7 // call integrate for each member
    (void)integrate_all(euler, rates, Members{x}, {.to = 1, .step = 1}, each_step([](double, double) {}));
#elif CASE == 8 // not a condition
    (void)integrate_all(euler, rates, Members{x}, {.to = 1, .step = 1},
                        falls([](double, double y) { return y < 0; }, stop));
#endif
}
