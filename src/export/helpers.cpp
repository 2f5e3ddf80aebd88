#include "export/helpers.hpp"

#include "export/text.hpp"
#include "model/error.hpp"

#include <fmt/format.h>

namespace stepwell::exporter {
namespace {

constexpr std::string_view vec2_type = R"(struct Vec2 {
    Real x = 0, y = 0;
    friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend Vec2 operator-(Vec2 a) { return {-a.x, -a.y}; }
    friend Vec2 operator*(Real k, Vec2 a) { return {k * a.x, k * a.y}; }
    friend Vec2 operator*(Vec2 a, Real k) { return k * a; }
    friend Vec2 operator/(Vec2 a, Real k) { return {a.x / k, a.y / k}; }
};

)";

constexpr std::string_view vec3_type = R"(struct Vec3 {
    Real x = 0, y = 0, z = 0;
    friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
    friend Vec3 operator*(Real k, Vec3 a) { return {k * a.x, k * a.y, k * a.z}; }
    friend Vec3 operator*(Vec3 a, Real k) { return k * a; }
    friend Vec3 operator/(Vec3 a, Real k) { return {a.x / k, a.y / k, a.z / k}; }
};

)";

constexpr std::string_view quaternion_type =
    "struct Quaternion {\n    Real w = 1, x = 0, y = 0, z = 0;\n};\n\n";

constexpr std::string_view table_type = R"(
/// Past its ends a table gives NaN, which fails the run; or its first or last value; or zero.
enum class Outside { error, hold, zero };

/// Measured data, interpolated linearly.
template <std::size_t N>
struct LookupTable {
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

    Real slope(double at) const {
        if (outside != Outside::error && (at < x[0] || at > x[N - 1])) {
            return 0;
        }
        const std::size_t k = knot(at);
        return Real((y[k] - y[k - 1]) / (x[k] - x[k - 1]));
    }

    /// Changes sign at every knot.
    double between_knots(double at) const {
        const std::size_t k = knot(at);
        return (k % 2 == 0 ? 1 : -1) * (at - x[k - 1]) * (x[k] - at) / (x[k] - x[k - 1]);
    }
};
)";

} // namespace

std::string Helpers::definitions() const {
    std::string math = pi ? "inline constexpr Real pi = Real(3.141592653589793);\n" : "";
    for (const std::string_view function : functions)
        math += fmt::format("inline {}\n", function);
    math += tables ? table_type : "";
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < data.size(); ++i) {
        numbers += data[i]->size();
        if (numbers > 1'000'000)
            throw model::InputError(
                "its data, random starts and filters have over 1,000,000 numbers, too many for a header");
        math += fmt::format("inline constexpr double data_{}[]{};\n", i + 1, number_list(*data[i]));
    }
    return fmt::format("{}{}{}{}", widths.contains(2) ? vec2_type : "", widths.contains(3) ? vec3_type : "",
                       widths.contains(4) ? quaternion_type : "",
                       math.empty() ? "" : "namespace math {\n" + math + "} // namespace math\n\n");
}

} // namespace stepwell::exporter
