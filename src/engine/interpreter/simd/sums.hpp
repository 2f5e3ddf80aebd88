// The block kernels for stage sums and norms. Each rounds exactly as the library's scalar form does.
#pragma once

#include "engine/interpreter/block_kernels.hpp"

#include <stepwell/methods/table.hpp>

#include <utility>

namespace stepwell::engine {

template <class Math>
class SumsOver {
    using T = typename Math::Scalar;
    using V = typename Math::Vector;
    static constexpr std::size_t width = sizeof(V) / sizeof(T);

public:
    static V load(const T* from) {
        V v;
        __builtin_memcpy(&v, from, sizeof v);
        return v;
    }
    static void store(T* to, V v) { __builtin_memcpy(to, &v, sizeof v); }

    static void sum(const BlockSum<T>& job, std::size_t lanes) {
        [&]<std::size_t... Count>(std::index_sequence<Count...>) {
            static constexpr decltype(&sum) forms[] = {&sum_of<Count>...};
            forms[job.count](job, lanes);
        }(std::make_index_sequence<detail::most_stages + 1>{});
    }

    static LaneMask non_finite(const T* values, std::size_t size, std::size_t lanes) {
        LaneMask mask = 0;
        for (std::size_t lane = 0; lane < lanes; lane += width) {
            V zero{};
            for (std::size_t i = lane; i < size; i += lanes)
                zero += load(values + i) * T{0};
            mask |= LaneMask{Math::nan_lanes(zero)} << lane;
        }
        return mask;
    }

    static void squares(T* out, const T* values, const BlockScaling<T>& scaling, std::size_t lanes) {
        for (std::size_t lane = 0; lane < lanes; lane += width) {
            V result{};
            for (std::size_t row = 0, i = lane; row < scaling.rows; ++row, i += lanes) {
                const V before = Math::abs(load(scaling.before + i));
                const V after = Math::abs(load(scaling.after + i));
                const V scale = scaling.atol[row] + (scaling.rtol * (before < after ? after : before));
                const V scaled = load(values + i) / scale;
                result += scaled * scaled;
            }
            store(out + lane, result);
        }
    }

    static void polynomial(const BlockSum<T>& job, std::size_t lanes) {
        [&]<std::size_t... Last>(std::index_sequence<Last...>) {
            static constexpr decltype(&sum) forms[] = {&polynomial_of<Last>...};
            forms[job.count - 1](job, lanes);
        }(std::make_index_sequence<detail::most_dense_rows>{});
    }

private:
    template <std::size_t Last>
    static void polynomial_of(const BlockSum<T>& given, std::size_t lanes) {
        const BlockSum<T> job = given; // no store can change these copies
        const T* terms[Last + 1];
        for (std::size_t r = 0; r <= Last; ++r)
            terms[r] = job.terms[r];
        for (std::size_t row = 0; row < job.size; row += lanes) {
            for (std::size_t lane = 0, i = row; lane < lanes; lane += width, i += width) {
                const V s = load(job.h + lane);
                const V rest = 1 - s;
                V value = load(terms[Last] + i);
                for (std::size_t r = Last; r-- > 0;)
                    value = load(terms[r] + i) + ((r % 2 == 0 ? rest : s) * value);
                store(job.out + i, load(job.base + i) + (s * value));
            }
        }
    }

    template <std::size_t Count>
    static void sum_of(const BlockSum<T>& job, std::size_t lanes) {
        constexpr auto terms = std::make_index_sequence<Count>{};
        T* const out = job.out;
        const T* const base = job.base;
        if (base == nullptr) {
            each_increment(terms, job, lanes, [=](std::size_t i, V increment) { store(out + i, increment); });
        } else if (job.carry_out == nullptr) {
            each_increment(terms, job, lanes,
                           [=](std::size_t i, V increment) { store(out + i, load(base + i) + increment); });
        } else {
            each_increment(terms, job, lanes,
                           [=, lost = job.carry_out, owed = job.carry](std::size_t i, V increment) {
                               const V from = load(base + i);
                               const V whole = increment + load(owed + i);
                               const V total = from + whole;
                               store(lost + i, whole - (total - from));
                               store(out + i, total);
                           });
        }
    }

    template <std::size_t... J>
    [[gnu::always_inline]] static void each_increment(std::index_sequence<J...> /*terms*/,
                                                      const BlockSum<T>& job, std::size_t lanes, auto use) {
        const std::size_t size = job.size;
        if constexpr (sizeof...(J) == 0) {
            for (std::size_t i = 0; i < size; i += width)
                use(i, V{});
        } else {
            const T* const terms[] = {job.terms[J]...};
            const T weights[] = {job.weights[J]...};
            const T* const h = job.h;
            for (std::size_t row = 0; row < size; row += lanes) {
                for (std::size_t lane = 0; lane < lanes; lane += width)
                    if constexpr (sizeof...(J) == 1)
                        use(row + lane, (load(h + lane) * weights[0]) * load(terms[0] + row + lane));
                    else
                        use(row + lane, load(h + lane) * (... + (weights[J] * load(terms[J] + row + lane))));
            }
        }
    }
};

} // namespace stepwell::engine
