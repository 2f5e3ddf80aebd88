#include "export/helpers.hpp"

#include <array>
#include <string_view>

namespace stepwell::exporter {
namespace {

struct Helper {
    std::string_view name;
    std::string_view type; ///< it is left out unless this is used too
    std::string_view text;
};

constexpr auto vector_types = std::to_array<Helper>({
    {"Vec2", "", R"(struct Vec2 {
    Real x = 0, y = 0;
    friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend Vec2 operator-(Vec2 a) { return {-a.x, -a.y}; }
    friend Vec2 operator*(Real k, Vec2 a) { return {k * a.x, k * a.y}; }
    friend Vec2 operator*(Vec2 a, Real k) { return k * a; }
    friend Vec2 operator/(Vec2 a, Real k) { return {a.x / k, a.y / k}; }
};

)"},
    {"Vec3", "", R"(struct Vec3 {
    Real x = 0, y = 0, z = 0;
    friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
    friend Vec3 operator*(Real k, Vec3 a) { return {k * a.x, k * a.y, k * a.z}; }
    friend Vec3 operator*(Vec3 a, Real k) { return k * a; }
    friend Vec3 operator/(Vec3 a, Real k) { return {a.x / k, a.y / k, a.z / k}; }
};

)"},
});

constexpr auto math_helpers = std::to_array<Helper>({
    {"pi", "", "inline constexpr Real pi = Real(3.141592653589793);\n"},
    {"square", "", "inline Real square(Real a) { return a * a; }\n"},
    {"cube", "", "inline Real cube(Real a) { return a * (a * a); }\n"},
    {"power", "",
     "inline Real power(Real a, Real b) { return b == Real(1) / 3 ? std::cbrt(a) : std::pow(a, b); }\n"},
    {"sign", "", "inline Real sign(Real a) { return a > 0 ? 1 : a < 0 ? -1 : a - a; }\n"},
    {"mod", "", R"(inline Real mod(Real a, Real b) {
    const Real rest = a - b * std::floor(a / b);
    return rest / b < 0 || rest / b >= 1 ? 0 : rest; // by rounding, at a multiple of b
}
)"},
    {"least", "", "inline Real least(Real a, Real b) { return a < b || std::isnan(a) ? a : b; }\n"},
    {"greatest", "", "inline Real greatest(Real a, Real b) { return a > b || std::isnan(a) ? a : b; }\n"},
    {"clamp", "",
     "inline Real clamp(Real a, Real low, Real high) { return least(greatest(a, low), high); }\n"},
    {"dot", "Vec2", "inline Real dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }\n"},
    {"dot", "Vec3", "inline Real dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }\n"},
    {"norm", "Vec2", "inline Real norm(Vec2 a) { return std::sqrt(a.x * a.x + a.y * a.y); }\n"},
    {"norm", "Vec3", "inline Real norm(Vec3 a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }\n"},
    {"cross", "Vec2", "inline Real cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }\n"},
    {"cross", "Vec3", R"(inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
)"},
    {"Table", "", R"(
/// Past its ends a table gives NaN, which fails the run; or its first or last value; or zero.
enum class Outside { error, hold, zero };

/// Measured data, interpolated linearly.
template <std::size_t N>
struct Table {
    std::array<double, N> x, y;
    Outside outside;

    /// The knot that ends the segment nearest to `at`.
    std::size_t knot(double at) const {
        return static_cast<std::size_t>(std::upper_bound(x.begin() + 1, x.end() - 1, at) - x.begin());
    }

    Real operator()(Real at) const {
        const double slack = 4 * std::numeric_limits<Real>::epsilon() * (x[N - 1] - x[0] + std::abs(x[0]));
        if (outside == Outside::error && (at < x[0] - slack || at > x[N - 1] + slack)) {
            return std::numeric_limits<Real>::quiet_NaN();
        }
        if (outside != Outside::error && (at < x[0] || at > x[N - 1])) {
            return outside == Outside::zero ? 0 : Real(at < x[0] ? y[0] : y[N - 1]);
        }
        const std::size_t k = knot(at);
        return Real(y[k - 1] + (at - x[k - 1]) / (x[k] - x[k - 1]) * (y[k] - y[k - 1]));
    }

    /// Changes sign at every knot.
    double between_knots(double at) const {
        const std::size_t k = knot(at);
        return (k % 2 == 0 ? 1 : -1) * (at - x[k - 1]) * (x[k] - at) / (x[k] - x[k - 1]);
    }
};
)"},
});

template <std::size_t N>
std::string used_texts(const std::array<Helper, N>& helpers, const Helpers& used) {
    std::string text;
    for (const Helper& helper : helpers) {
        if (used.contains(helper.name) && (helper.type.empty() || used.contains(helper.type))) {
            text += helper.text;
        }
    }
    return text;
}

} // namespace

std::string helper_definitions(const Helpers& used) {
    const std::string functions = used_texts(math_helpers, used);
    return used_texts(vector_types, used) +
           (functions.empty() ? "" : "namespace math {\n" + functions + "} // namespace math\n\n");
}

} // namespace stepwell::exporter
