// The polynomial that gives the states within a step, and what stands in for DOP853's where that goes wild.
#pragma once

#include <stepwell/control/tolerance.hpp>

namespace stepwell::detail {

/// y(t + s h) = y + s (F0 + (1 - s) (F1 + s (F2 + (1 - s) (F3 + ...)))), Hairer's form, which rounds least.
template <class S, std::size_t Slots>
struct DensePolynomial {
    std::array<S, Slots> terms{};

    /// F[r] = h * the sum of dense row r over k.
    template <class Weights, class System, class Step, class Work>
    void make(const Weights& weights, System& system, const Step& h, Work& work) {
        detail::repeat(Index<0>{}, weights.dense_rows, [&](auto r) {
            detail::fit(terms[r], work.k[0]);
            system.sum(terms[r], h, weights.template row<Role::dense>(r),
                       [&](std::size_t j) -> auto& { return work.k[j]; });
        });
    }

    template <std::floating_point Real>
    void evaluate(std::size_t rows, Real s, const S& y, S& out) const {
        detail::copy_scalars(out, terms[rows - 1]);
        for (std::size_t r = rows - 1; r-- > 0;)
            detail::add_scaled(out, terms[r], r % 2 == 0 ? 1 - s : s, out);
        detail::add_scaled(out, y, s, out);
    }
};

/// Whether the polynomial has stages that no error estimate has seen, as only DOP853's has. A step from rest
/// can be far past the stability limit and yet end well, but those stages magnify it by (h lambda)^4 more.
constexpr bool can_go_wild(const Table& table) {
    return table.dense_stages != 0;
}

/// From `Tolerance::squares` of its last term, which in an unstable step is some 800 times its error.
inline bool may_be_wild(double squares, std::size_t scalars) {
    return !(squares <= 1e10 * static_cast<double>(scalars));
}

/// Makes DOP853's polynomial a quintic of the stages that the error estimate has seen: the first, and the
/// sixth to the twelfth. These are the least weights that integrate a quartic exactly. On y' = lambda y its
/// error is under four times the estimate of order 5, for any h lambda.
template <class S, std::size_t Slots, class Stages>
void tame(DensePolynomial<S, Slots>& polynomial, RealOf<S> h, const Stages& k) {
    constexpr std::array<std::array<double, 7>, 3> weights{
        {{0.2037181301550769, 0.35775633681752095, 0.25443652647894627, 0.2966918186819178,
          0.17753188077026993, 0.4638126652968972, -0.9329361874264778},
         {0.18483055590000158, 3.9166673921776503, 1.3464463072606339, -2.681177276835007, -4.044796897741193,
          4.2255795102666, -0.9039127239708085},
         {1.5892246880504064, -5.595862963437451, -0.5720754368773872, 2.8353573146205187, 6.261652509216529,
          -10.852027728014857, 4.743376608593408}}};
    for (std::size_t r = 2; r < Slots; ++r)
        detail::fill(polynomial.terms[r], 0.0F);
    for (std::size_t r = 0; r < weights.size(); ++r) {
        for (std::size_t j = 0; j < weights[r].size(); ++j) {
            const auto add = [&]<class L>(L& term, L stage, L first) {
                term += static_cast<L>(h) * static_cast<L>(weights[r][j]) * (stage - first);
            };
            detail::each(add, polynomial.terms[r + 2], k[j + 5], k[0]);
        }
    }
}

} // namespace stepwell::detail
