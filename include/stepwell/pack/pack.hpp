// Pack<T>: one number for each of several members, and the Mask that comparing packs gives.
#pragma once

#include <stepwell/state/hints.hpp>

// GCC bug 105593: version 12 warns about its own AVX-512 headers.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// xsimd doesn't survive Windows' macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <xsimd/xsimd.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>

namespace stepwell {

namespace detail {

template <class T>
concept Lane = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// Four independent registers, so that one's latency is hidden behind the work on the others.
template <class Register>
struct Registers {
    Register a, b, c, d;

    Registers() = default;
    STEPWELL_DETAIL_INLINE Registers(Register first, Register second, Register third, Register fourth)
        : a(first), b(second), c(third), d(fourth) {}
    STEPWELL_DETAIL_INLINE explicit Registers(Register all) : a(all), b(all), c(all), d(all) {}
    // Written out because GCC copies a trivial struct of this size through memory.
    // NOLINTBEGIN(modernize-use-equals-default,bugprone-unhandled-self-assignment)
    STEPWELL_DETAIL_INLINE Registers(const Registers& other) noexcept
        : a(other.a), b(other.b), c(other.c), d(other.d) {}
    STEPWELL_DETAIL_INLINE Registers& operator=(const Registers& other) noexcept {
        a = other.a;
        b = other.b;
        c = other.c;
        d = other.d;
        return *this;
    }
    // NOLINTEND(modernize-use-equals-default,bugprone-unhandled-self-assignment)
};

/// The only way to the xsimd types inside packs and masks, which users must not see: on AVX-512 xsimd's mask
/// converts to bool, so a branch on it compiles and is wrong.
struct Simd {
    /// Applies `fn` to the matching registers of its arguments.
    template <class Result, class Fn, class... Args>
    STEPWELL_DETAIL_INLINE static Result map(Fn fn, const Args&... args) {
        return Result(typename Result::Storage(fn(args.registers_.a...), fn(args.registers_.b...),
                                               fn(args.registers_.c...), fn(args.registers_.d...)));
    }
    template <class Wrapper>
    STEPWELL_DETAIL_INLINE static auto& registers(Wrapper& wrapper) {
        return wrapper.registers_;
    }

    static auto quotient(auto a, auto b) { return a / b; }
    static auto root(auto a) { return xsimd::sqrt(a); }
#if defined(__aarch64__) || defined(_M_ARM64) // xsimd's only approximate these
    using Floats = xsimd::batch<float>;
    static Floats quotient(Floats a, Floats b) { return vdivq_f32(a, b); }
    static Floats root(Floats a) { return vsqrtq_f32(a); }
#endif
};

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

} // namespace detail

/// One truth value for each lane of a pack. It doesn't convert to bool: choose with `select`.
template <detail::Lane T>
class Mask {
    using Register = xsimd::batch_bool<T>;
    using Storage = detail::Registers<Register>;
    using Simd = detail::Simd;
    friend Simd;

public:
    Mask() = default;
    Mask(std::same_as<bool> auto all) : registers_(Register(all)) {}

    /// Never compiles: it is here to say what to write instead.
    explicit operator bool() const {
        static_assert(
            !detail::Lane<T>,
            "stepwell: a pack holds many members, so code can't branch on it. Write "
            "stepwell::select(condition, a, b) for `if` and `?:`, and stepwell::min and stepwell::max "
            "for std::min and std::max");
        return false;
    }

    friend Mask operator&&(const Mask& p, const Mask& q) {
        return Simd::map<Mask>([](Register a, Register b) { return a & b; }, p, q);
    }
    friend Mask operator||(const Mask& p, const Mask& q) {
        return Simd::map<Mask>([](Register a, Register b) { return a | b; }, p, q);
    }
    friend Mask operator&&(const Mask& p, std::same_as<bool> auto q) { return p && Mask(q); }
    friend Mask operator&&(std::same_as<bool> auto p, const Mask& q) { return Mask(p) && q; }
    friend Mask operator||(const Mask& p, std::same_as<bool> auto q) { return p || Mask(q); }
    friend Mask operator||(std::same_as<bool> auto p, const Mask& q) { return Mask(p) || q; }
    friend Mask operator!(const Mask& p) {
        return Simd::map<Mask>([](Register a) { return ~a; }, p);
    }

private:
    explicit Mask(const Storage& registers) : registers_(registers) {}

    Storage registers_;
};

/// The values of one variable in `size` members, which arithmetic treats as a single number. A plain number
/// converts to a pack that has it in every lane, rounded to `T`.
template <detail::Lane T>
class Pack {
    using Register = xsimd::batch<T>;
    using Storage = detail::Registers<Register>;
    using Simd = detail::Simd;
    friend Simd;

public:
    using detail_lane = T;
    static constexpr std::size_t size = 4 * Register::size;

    Pack() = default;
    Pack(detail::Arithmetic auto value) : registers_(Register(static_cast<T>(value))) {}

    /// Reads `size` consecutive values.
    [[nodiscard]] static Pack load(const T* from) {
        constexpr std::size_t n = Register::size;
        return Pack(Storage(Register::load_unaligned(from), Register::load_unaligned(from + n),
                            Register::load_unaligned(from + (2 * n)),
                            Register::load_unaligned(from + (3 * n))));
    }
    /// Writes `size` consecutive values.
    void store(T* to) const {
        constexpr std::size_t n = Register::size;
        registers_.a.store_unaligned(to);
        registers_.b.store_unaligned(to + n);
        registers_.c.store_unaligned(to + (2 * n));
        registers_.d.store_unaligned(to + (3 * n));
    }

    friend Pack operator+(const Pack& x) { return x; }
    // Not xsimd's 0 - x, which loses the sign of zero and can't be folded into the next operation.
    friend Pack operator-(const Pack& x) { return x * Pack(-1); }
    friend Pack operator+(const Pack& x, const Pack& y) {
        return Simd::map<Pack>([](Register a, Register b) { return a + b; }, x, y);
    }
    friend Pack operator-(const Pack& x, const Pack& y) {
        return Simd::map<Pack>([](Register a, Register b) { return a - b; }, x, y);
    }
    friend Pack operator*(const Pack& x, const Pack& y) {
        return Simd::map<Pack>([](Register a, Register b) { return a * b; }, x, y);
    }
    friend Pack operator/(const Pack& x, const Pack& y) {
        return Simd::map<Pack>([](Register a, Register b) { return Simd::quotient(a, b); }, x, y);
    }
    Pack& operator+=(const Pack& y) { return *this = *this + y; }
    Pack& operator-=(const Pack& y) { return *this = *this - y; }
    Pack& operator*=(const Pack& y) { return *this = *this * y; }
    Pack& operator/=(const Pack& y) { return *this = *this / y; }

    friend Mask<T> operator<(const Pack& x, const Pack& y) {
        return Simd::map<Mask<T>>([](Register a, Register b) { return a < b; }, x, y);
    }
    friend Mask<T> operator<=(const Pack& x, const Pack& y) {
        return Simd::map<Mask<T>>([](Register a, Register b) { return a <= b; }, x, y);
    }
    friend Mask<T> operator==(const Pack& x, const Pack& y) {
        return Simd::map<Mask<T>>([](Register a, Register b) { return a == b; }, x, y);
    }
    friend Mask<T> operator>(const Pack& x, const Pack& y) { return y < x; }
    friend Mask<T> operator>=(const Pack& x, const Pack& y) { return y <= x; }
    // Not xsimd's !=, which on some instruction sets is false for NaN.
    friend Mask<T> operator!=(const Pack& x, const Pack& y) { return !(x == y); }

private:
    explicit Pack(const Storage& registers) : registers_(registers) {}

    Storage registers_;
};

namespace detail {

template <class T>
inline constexpr bool is_pack = false;
template <class T>
inline constexpr bool is_pack<Pack<T>> = true;

/// A plain number or a pack.
template <class T>
concept Numeric = Arithmetic<T> || is_pack<T>;

template <class T>
[[nodiscard]] T lane_of(const Pack<T>& pack, std::size_t lane) {
    T value;
    std::memcpy(&value, reinterpret_cast<const char*>(&pack) + (lane * sizeof(T)), sizeof(T));
    return value;
}

template <class T>
void set_lane(Pack<T>& pack, std::size_t lane, T value) {
    std::memcpy(reinterpret_cast<char*>(&pack) + (lane * sizeof(T)), &value, sizeof(T));
}

template <class T>
[[nodiscard]] bool any_lane(const Mask<T>& mask) {
    const auto& r = Simd::registers(mask);
    return xsimd::any((r.a | r.b) | (r.c | r.d));
}

/// Calls a scalar function for each lane.
template <class Fn, class T, class... More>
[[nodiscard]] Pack<T> by_lane(Fn fn, const Pack<T>& x, const More&... more) {
    T values[Pack<T>::size];
    for (std::size_t lane = 0; lane < Pack<T>::size; ++lane)
        values[lane] = fn(lane_of(x, lane), lane_of(more, lane)...);
    return Pack<T>::load(values);
}

} // namespace detail

} // namespace stepwell
