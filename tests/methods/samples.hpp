// Methods that the tests share.
#pragma once

#include <string_view>

namespace stepwell::test {

inline constexpr std::string_view sample_methods = R"toml(
[method.kept-verlet]
keep = { old = "a(t, x, v)" }
update = ["x += h*v + h^2/2 * old", "new = a(t + h, x, v)", "v += h/2 * (old + new)", "old = new"]

[method.stormer]
keep = { before = "x - h*v + h^2/2 * a(t, x, v)" }
update = ["next = 2*x - before + h^2 * a(t, x, v)", "v = (next - x)/h + h/2 * a(t + h, next, v)", "before = x", "x = next"]

[method.adams2]
keep = { f1 = "f(t - h, y - h*f(t, y))" }
update = "f0 = f(t, y); y += h*(3*f0 - f1)/2; f1 = f0"

[method.adams3]
keep = { f1 = "f(t - h, y - h*f(t - h/2, y - h/2*f(t, y)))", f2 = "f(t - 2*h, y - 2*h*f1)" }
update = ["f0 = f(t, y)", "y += h/12 * (23*f0 - 16*f1 + 5*f2)", "f2 = f1", "f1 = f0"]

[method.damped]
update = ["v += h*a(t, x, v)", "v *= 0.99", "x += h*v"]

[method.ralston]
a = [[], ["2/3"]]
b = ["1/4", "3/4"]

[method.heun-euler]
a = [[], [1]]
b = ["1/2", "1/2"]
b_embedded = [1, 0]

[method.own-bs3]
a = [[], ["1/2"], [0, "3/4"], ["2/9", "1/3", "4/9"]]
b = ["2/9", "1/3", "4/9", 0]
b_embedded = ["7/24", "1/4", "1/3", "1/8"]
)toml";

/// Second order for any p.
inline constexpr std::string_view method_of_p = R"toml(
[method.family]
update = ["k = f(t, y)", "y += h * ((1 - 1/(2*p)) * k + f(t + p*h, y + p*h*k) / (2*p))"]
)toml";

} // namespace stepwell::test
