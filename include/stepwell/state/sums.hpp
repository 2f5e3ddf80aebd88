// The weighted sums of states that every kernel is made of, unrolled over a row known at compile time.
#pragma once

#include <stepwell/state/shape.hpp>

namespace stepwell::detail {

/// `h * weight` in the precision of leaf L. `h` is one number, or a pack with a step for each lane.
template <class L, class Row, std::size_t N, class Step>
constexpr auto scaled_weight(const Step& h) {
    using Real = typename LaneOf<L>::type;
    constexpr auto weight = static_cast<Real>(Row::terms.weight[N]);
    if constexpr (std::floating_point<Step>) {
        return static_cast<Real>(h) * weight;
    } else {
        return h * weight;
    }
}

/// Calls `use(increment, scalars of states...)` with increment = h * sum of weight[j] * term(j).
template <class Row, class Step, class Term, class Use, class... States>
constexpr void with_increment(const Step& h, const Term& term, const Use& use, States&&... states) {
    [&]<std::size_t... N>(std::index_sequence<N...>) {
        const auto visit = [&](auto& out, auto&& second, auto&& third, auto&& fourth, const auto&... k) {
            using L = std::remove_cvref_t<decltype(out)>;
            if constexpr (sizeof...(N) == 0) {
                use(L(typename LaneOf<L>::type{0}), out, second, third, fourth);
            } else {
                use((... + (scaled_weight<L, Row, N>(h) * k)), out, second, third, fourth);
            }
        };
        detail::each(visit, states..., term(Row::terms.index[N])...);
    }(std::make_index_sequence<Row::terms.count>{});
}

/// A system's sums. `term(j)` is the state that weight j multiplies; `out` may be `base`.
struct UnrolledSums {
    /// out = h * sum
    template <class Out, class Step, class Row, class Term>
    static constexpr void sum(Out&& out, const Step& h, Row /*row*/, const Term& term) {
        const auto use = [](const auto& increment, auto& result, auto&...) { result = increment; };
        with_increment<Row>(h, term, use, out, out, out, out);
    }

    /// out = base + h * sum
    template <class Out, class Base, class Step, class Row, class Term>
    static constexpr void add(Out&& out, const Base& base, const Step& h, Row /*row*/, const Term& term) {
        const auto use = [](const auto& increment, auto& result, const auto& from, auto&...) {
            result = from + increment;
        };
        with_increment<Row>(h, term, use, out, base, out, out);
    }

    /// `add`, carrying what rounding loses into the next sum (Kahan 1965).
    template <class Out, class Base, class Step, class Row, class Term>
    static constexpr void add_compensated(Out&& out, Out&& carry_out, const Base& base, const Base& carry,
                                          const Step& h, Row /*row*/, const Term& term) {
        const auto use = [](const auto& increment, auto& result, auto& lost, const auto& from,
                            const auto& owed) {
            const auto due = increment + owed;
            const auto total = from + due;
            lost = due - (total - from);
            result = total;
        };
        with_increment<Row>(h, term, use, out, carry_out, base, carry);
    }
};

} // namespace stepwell::detail
