// Which parameter values each member of an ensemble gets.
#pragma once

#include "engine/run/simulation.hpp"
#include "model/units/units.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::analysis {

/// One varied parameter. Values are in SI units.
struct Varied {
    /// Resume files hash these numbers.
    enum class Kind : std::uint8_t { grid, list, uniform, normal, truncated_normal, lognormal };

    std::string name;
    std::size_t parameter = 0; ///< as in `engine::Override`
    std::string unit;          ///< to show it in
    model::Unit scale;         ///< the size and the zero of `unit`
    Kind kind = Kind::list;
    std::vector<double> values; ///< the list, a grid's ends, or a distribution's arguments
    std::uint64_t points = 1;   ///< of a grid or list

    [[nodiscard]] bool sampled() const { return kind >= Kind::uniform; }
    [[nodiscard]] bool has_sd() const { return kind == Kind::normal || kind == Kind::truncated_normal; }
};

/// NAME=LO..HI:N, NAME=A,B,C, or a distribution such as NAME=normal(MEAN,SD). Throws `model::InputError`.
Varied parse_varied(const model::Model& model, std::string_view text);

/// Grids and lists multiply, the last running fastest. Each of their points gets `samples` members, whose
/// random values depend only on the seed, the member's number and the parameter's name.
class SweepPlan {
public:
    /// One member, with nothing varied.
    SweepPlan() = default;
    /// Throws `model::InputError` if there would be more than 2^53 members.
    SweepPlan(std::vector<Varied> varied, std::uint64_t samples, std::uint64_t seed);

    [[nodiscard]] const std::vector<Varied>& varied() const { return varied_; }
    [[nodiscard]] std::uint64_t members() const { return members_; }
    [[nodiscard]] std::uint64_t seed() const { return seed_; }

    /// The value of `varied()[which]` for one member, in its own unit: 45 for the middle of 30deg..60deg, not
    /// 44.99999999999999.
    [[nodiscard]] double shown(std::size_t which, std::uint64_t member) const;
    /// The same in SI units.
    [[nodiscard]] double value(std::size_t which, std::uint64_t member) const {
        return value(which, member, shown(which, member));
    }
    /// For a caller that has `shown` already.
    [[nodiscard]] double value(std::size_t which, std::uint64_t member, double as_shown) const;
    [[nodiscard]] std::vector<engine::Override> overrides(std::uint64_t member) const;
    /// "angle = 45 deg, drag = 0.2 1/s"
    [[nodiscard]] std::string describe(std::uint64_t member) const;

private:
    struct Axis {
        std::uint64_t stride = 1;  ///< members between one point of a grid or list and the next
        std::uint64_t stream = 0;  ///< a hash of the seed and the name
        std::vector<double> shown; ///< `Varied::values` in their own unit
    };

    [[nodiscard]] std::uint64_t point(std::size_t which, std::uint64_t member) const;

    std::vector<Varied> varied_;
    std::vector<Axis> axes_;
    std::uint64_t members_ = 1;
    std::uint64_t seed_ = 0;
};

} // namespace stepwell::analysis
