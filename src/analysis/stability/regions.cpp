#include "analysis/stability/regions.hpp"

#include "analysis/rows.hpp"
#include "analysis/stability/step_map.hpp"
#include "model/load/load.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

namespace stepwell::analysis {
namespace {

using Complex = std::complex<double>;

/// The factor by which steps make the oscillator of z grow, less 1.
double excess_growth(const MethodInfo& method, Complex z) {
    static const auto oscillator = engine::compile(
        model::load_text("[parameters]\na = 0\nb = 0\n[state.x]\nstart = 0\nacceleration = \"a*x' - b*x\""));
    const std::array<engine::Override, 2> values{{{0, 2 * z.real()}, {1, std::norm(z)}}};
    engine::Simulation run(oscillator, fixed_settings({.duration = 1000}, &method, 1), values);
    run.step(); // for the values that it keeps
    SquareMatrix map(run.memory().size());
    for (std::size_t column = 0; column < map.size; ++column) {
        std::vector<double> memory(map.size);
        memory[column] = 1;
        run.set_memory(memory);
        if (!run.step())
            return 1;
        memory = run.memory();
        for (std::size_t row = 0; row < map.size; ++row)
            map(row, column) = memory[row];
    }
    double radius = 0;
    for (const Eigenpair& pair : eigenpairs(map, Vectors::no))
        radius = std::max(radius, std::abs(pair.value));
    return std::min(radius - 1, 1.0);
}

double undamped_reach(const MethodInfo& method) {
    return StepMap(method)
        .limit(CoupledBlock{.oscillators = true, .modes = {{.rate = {0, 1}}}}, unbounded)
        .step;
}

/// How far the stable steps go from the origin, in the directions in which they end.
double extent_of(const MethodInfo& method) {
    if (!method.accepts_velocity)
        return undamped_reach(method);
    double extent = 0;
    for (int sector = 0; sector < 8; ++sector) {
        const Complex direction = -std::polar(1.0, std::numbers::pi / 2 * sector / 7.1);
        double distance = 0.5;
        while (distance < 30 && excess_growth(method, distance * direction) <= 0)
            distance *= 1.1;
        extent = std::max(extent, distance < 30 ? distance : 0);
    }
    return extent;
}

/// Marching squares (Lorensen and Cline), on a grid whose rim counts as unstable so that every outline
/// closes.
class Contours {
public:
    Contours(const MethodInfo& method, double reach) : spacing_(reach / (half_height - 3)) {
        for (int j = 0; j < half_height; ++j) {
            for (int i = 0; i < width; ++i) {
                const bool rim = i == 0 || i == width - 1 || j == half_height - 1;
                excess_.push_back(rim ? 1 : excess_growth(method, place({i, j})));
            }
        }
    }

    [[nodiscard]] std::vector<Outline> outlines() const {
        std::map<Edge, Edge> next;
        for (int j = 1 - half_height; j < half_height - 1; ++j)
            for (int i = 0; i < width - 1; ++i)
                link({{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}}, next);
        std::vector<Outline> all;
        while (!next.empty()) {
            Outline& outline = all.emplace_back();
            for (auto link = next.extract(next.begin()); link; link = next.extract(link.mapped())) {
                const auto [in, out] = link.key();
                const double share = excess(in) / (excess(in) - excess(out));
                outline.push_back(place(in) + (share * (place(out) - place(in))));
            }
            outline.push_back(outline.front());
        }
        return all;
    }

private:
    static constexpr int half_height = 63;
    static constexpr int width = 150;
    static constexpr int left_width = 90;
    using Corner = std::pair<int, int>;
    using Edge = std::pair<Corner, Corner>; ///< from a stable corner to an unstable one

    /// No column is on the imaginary axis, along which many outlines run.
    [[nodiscard]] Complex place(Corner at) const {
        return spacing_ * Complex(at.first - left_width + 0.5, at.second);
    }
    [[nodiscard]] double excess(Corner at) const { return excess_[(std::abs(at.second) * width) + at.first]; }

    /// Joins each side by which a walk round the cell leaves the region to the next by which it comes back.
    void link(const std::array<Corner, 4>& cell, std::map<Edge, Edge>& next) const {
        const auto stable = [&](std::size_t k) { return excess(cell[k % 4]) <= 0; };
        for (std::size_t k = 0; k < 4; ++k) {
            if (stable(k) && !stable(k + 1)) {
                std::size_t back = k + 2;
                while (!stable(back))
                    ++back;
                next[{cell[k], cell[(k + 1) % 4]}] = {cell[back % 4], cell[(back - 1) % 4]};
            }
        }
    }

    double spacing_;
    std::vector<double> excess_; ///< of the upper half, which mirrors the lower
};

} // namespace

Regions stability_regions(std::span<const MethodInfo* const> methods, double farthest_point,
                          const Pulse& pulse) {
    double extent = 0;
    for (const MethodInfo* method : methods)
        extent = std::max(extent, extent_of(*method));
    extent = extent == 0 ? 4 : extent; // an A-stable method's outline is in the right half
    Regions result{.reach = 1.15 * std::clamp(farthest_point, extent, 3 * extent)};
    for (const MethodInfo* method : methods) {
        pulse(-1);
        if (method->accepts_velocity) {
            result.regions.push_back({method, Contours(*method, result.reach).outlines()});
        } else {
            const Complex end(0, undamped_reach(*method));
            result.regions.push_back({method, {{-end, end}}});
        }
    }
    return result;
}

} // namespace stepwell::analysis
