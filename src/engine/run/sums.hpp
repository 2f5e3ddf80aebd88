// The kernels' weighted sums for one member, over weights read at run time.
// The block kernels make the same operations in the same order: that is what gives lanes the same bits.
#pragma once

#include <stepwell/methods/table.hpp>

#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <utility>

namespace stepwell::engine {

/// The sums of <stepwell/state/sums.hpp>, on vectors and spans.
template <std::floating_point T>
struct FlatSums {
    using Row = detail::Terms<T>;

    static void sum(auto&& out, T h, const Row& row, const auto& term) {
        with_increments(out.size(), h, row, term, Store{out.data()});
    }

    [[gnu::always_inline]] static void add(auto&& out, const auto& base, T h, const Row& row,
                                           const auto& term) {
        with_increments(out.size(), h, row, term, Add{out.data(), base.data()});
    }

    [[gnu::always_inline]] static void add_compensated(auto&& out, auto&& carry_out, const auto& base,
                                                       const auto& carry, T h, const Row& row,
                                                       const auto& term) {
        with_increments(out.size(), h, row, term,
                        Compensate{out.data(), carry_out.data(), base.data(), carry.data()});
    }

private:
    struct Store {
        T* out;
        void operator()(std::size_t i, T increment) const { out[i] = increment; }
    };
    struct Add {
        T* out;
        const T* base;
        void operator()(std::size_t i, T increment) const { out[i] = base[i] + increment; }
    };
    struct Compensate {
        T* out;
        T* carry_out;
        const T* base;
        const T* carry;
        void operator()(std::size_t i, T increment) const {
            const T due = increment + carry[i];
            const T total = base[i] + due;
            carry_out[i] = due - (total - base[i]);
            out[i] = total;
        }
    };

    /// increment = h * ((w0 k0 + w1 k1) + ...); (h w0) k0 for one term, which waits less for k0; 0 for none.
    template <class Use>
    [[gnu::always_inline]] static void with_increments(std::size_t size, T h, const Row& row,
                                                       const auto& term, Use use) {
        if (row.count == 1) {
            const T* const k = term(row.index[0]).data();
            each_scalar(size, [=, factor = h * row.weight[0]](std::size_t i) { use(i, factor * k[i]); });
            return;
        }
        std::array<const T*, detail::most_stages> k;
        for (std::size_t j = 0; j < row.count; ++j)
            k[j] = term(row.index[j]).data();
        forms<Use>(std::make_index_sequence<detail::most_stages + 1>{})[row.count](size, h, row, k.data(),
                                                                                   use);
    }

    template <class Use>
    using Form = void (*)(std::size_t size, T h, const Row& row, const T* const* k, const Use& use);

    template <class Use, std::size_t... Count>
    static const Form<Use>* forms(std::index_sequence<Count...> /*counts*/) {
        static constexpr std::array<Form<Use>, sizeof...(Count)> all{&unrolled<Use, Count>...};
        return all.data();
    }

    template <class Use, std::size_t Count>
    static void unrolled(std::size_t size, T h, const Row& row, const T* const* k, const Use& use) {
        if constexpr (Count == 0) {
            each_scalar(size, [=](std::size_t i) { use(i, T{0}); });
        } else {
            [&]<std::size_t... J>(std::index_sequence<J...>) {
                each_scalar(size, [=, terms = std::array<const T*, Count>{k[J]...},
                                   weights = std::array<T, Count>{row.weight[J]...}](std::size_t i) {
                    use(i, h * (... + (weights[J] * terms[J][i])));
                });
            }(std::make_index_sequence<Count>{});
        }
    }

    /// The fence keeps the loop scalar: a vector load would stall on the interpreter's scalar stores.
    [[gnu::always_inline]] static void each_scalar(std::size_t size, auto visit) {
        for (std::size_t i = 0; i < size; ++i) {
            visit(i);
            std::atomic_signal_fence(std::memory_order_seq_cst);
        }
    }
};

} // namespace stepwell::engine
