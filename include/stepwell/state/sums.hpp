// The weighted sums of states that every kernel is made of, unrolled over a row known at compile time.
#pragma once

#include <stepwell/state/shape.hpp>

namespace stepwell::detail {

/// The sum of a row's terms N..., as (h w0) (k0 + w1/w0 k1 + ...): one operation a term, and one to scale
/// `h`. `h` is one number, or a pack with a step for each lane.
template <class Row, class Step, class Indices>
struct WeightedSum;

template <class Row, class Step, std::size_t... N>
struct WeightedSum<Row, Step, std::index_sequence<N...>> {
    const Step& h;

    template <std::size_t J>
    static constexpr std::size_t index = Row::terms.index[J];

    /// h w[J] in the precision of leaf L.
    template <class L, std::size_t J>
    [[nodiscard]] STEPWELL_DETAIL_INLINE constexpr auto scaled() const {
        using Real = typename LaneOf<L>::type;
        constexpr auto weight = static_cast<Real>(Row::terms.weight[J]);
        if constexpr (std::floating_point<Step>)
            return static_cast<Real>(h) * weight;
        else
            return h * weight;
    }

    template <class L, class... K>
    [[nodiscard]] STEPWELL_DETAIL_INLINE constexpr L of(const K&... k) const {
        using Real = typename LaneOf<L>::type;
        if constexpr (sizeof...(N) == 0)
            return L(Real{0});
        else
            return scaled<L, 0>() * (... + (ratio<Real, N> * k));
    }

    template <class L, class... K>
    [[nodiscard]] STEPWELL_DETAIL_INLINE constexpr L term_by_term(const K&... k) const {
        return (... + (scaled<L, N>() * k));
    }

    /// Calls `visit(scalars of states..., scalars of the terms...)`.
    template <class Visit, class Term, class... States>
    STEPWELL_DETAIL_INLINE static constexpr void
    with_terms(const Visit& visit, [[maybe_unused]] const Term& term, States&&... states) {
        detail::each(visit, states..., term(std::size_t{index<N>})...);
    }

private:
    template <class Real, std::size_t J>
    static constexpr auto ratio = static_cast<Real>(Row::terms.weight[J] / Row::terms.weight[0]);
};

template <class Row, class Step, std::size_t Count = Row::terms.count>
using SumOf = WeightedSum<Row, Step, std::make_index_sequence<Count>>;

template <class Sum>
struct SetToSum : Sum {
    template <class L>
    STEPWELL_DETAIL_INLINE constexpr void operator()(L& out, const auto&... k) const {
        out = this->template of<L>(k...);
    }
};

template <class Sum>
struct AddSum : Sum {
    template <class L>
    STEPWELL_DETAIL_INLINE constexpr void operator()(L& out, const L& base, const auto&... k) const {
        out = base + this->template of<L>(k...);
    }
};

/// Scales each term by itself, so that a plain number waits for one multiply-add and one addition.
template <class Sum>
struct AddScaledTerms : Sum {
    template <class L>
    STEPWELL_DETAIL_INLINE constexpr void operator()(L& out, const L& base, const auto&... k) const {
        out = base + this->template term_by_term<L>(k...);
    }
};

/// Adds term `Last` after the rest. It is the evaluation just made, which the next must wait for.
template <class Sum, std::size_t Last>
struct AddSumThenLast : Sum {
    template <class L>
    STEPWELL_DETAIL_INLINE constexpr void operator()(L& out, const L& base, const L& last,
                                                     const auto&... k) const {
        out = (base + this->template of<L>(k...)) + (this->template scaled<L, Last>() * last);
    }
};

template <class Sum>
struct AddSumCompensated : Sum {
    template <class L>
    STEPWELL_DETAIL_INLINE constexpr void operator()(L& out, L& lost, const L& base, const L& owed,
                                                     const auto&... k) const {
        const L due = this->template of<L>(k...) + owed;
        const L total = base + due;
        lost = due - (total - base);
        out = total;
    }
};

/// A system's sums. `term(j)` is the state that weight j multiplies; `out` may be `base`.
struct UnrolledSums {
    /// out = h * sum
    template <class Out, class Step, class Row, class Term>
    STEPWELL_DETAIL_INLINE static constexpr void sum(Out&& out, const Step& h, Row /*row*/,
                                                     const Term& term) {
        using Sum = SumOf<Row, Step>;
        Sum::with_terms(SetToSum<Sum>{{h}}, term, out);
    }

    /// out = base + h * sum. Plain numbers are bound by latency, and packs by the count of operations.
    template <class Out, class Base, class Step, class Row, class Term>
    STEPWELL_DETAIL_INLINE static constexpr void add(Out&& out, const Base& base, const Step& h, Row /*row*/,
                                                     const Term& term) {
        constexpr std::size_t count = Row::terms.count;
        if constexpr (count < 2 || !std::floating_point<ScalarOf<Out>>) {
            using Sum = SumOf<Row, Step>;
            Sum::with_terms(AddSum<Sum>{{h}}, term, out, base);
        } else if constexpr (count > 2 && Row::ends_step) { // rounded into the state once
            using Sum = SumOf<Row, Step>;
            Sum::with_terms(AddScaledTerms<Sum>{{h}}, term, out, base);
        } else {
            using Sum = SumOf<Row, Step, count - 1>;
            constexpr std::size_t last = Row::terms.index[count - 1];
            Sum::with_terms(AddSumThenLast<Sum, count - 1>{{h}}, term, out, base, term(last));
        }
    }

    /// `add`, carrying what rounding loses into the next sum (Kahan 1965).
    template <class Out, class Base, class Step, class Row, class Term>
    STEPWELL_DETAIL_INLINE static constexpr void add_compensated(Out&& out, Out&& carry_out, const Base& base,
                                                                 const Base& carry, const Step& h,
                                                                 Row /*row*/, const Term& term) {
        using Sum = SumOf<Row, Step>;
        Sum::with_terms(AddSumCompensated<Sum>{{h}}, term, out, carry_out, base, carry);
    }
};

} // namespace stepwell::detail
