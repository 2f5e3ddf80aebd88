// Members: a view of the caller's arrays as an ensemble.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <tuple>
#include <type_traits>

namespace stepwell {

namespace detail {

template <class R>
concept MemberRange =
    std::ranges::random_access_range<R> && std::ranges::sized_range<R> && std::ranges::borrowed_range<R>;

/// A range of copies would compile, and no step would ever move the members.
template <class R>
concept StateRange =
    MemberRange<R> && std::same_as<std::ranges::range_reference_t<R>, std::ranges::range_value_t<R>&>;

/// In place of an iterator to parameters.
struct NoParameters {};

struct MemberAccess;

} // namespace detail

/// Member i of an ensemble is element i of each of the caller's ranges: of states, of positions and
/// velocities, or of those two and other variables. Like a `std::span`, it owns nothing and is cheap to copy.
template <class ParameterIterator, class... PartIterators>
class Members {
public:
    template <detail::StateRange... Ranges>
        requires(sizeof...(Ranges) == sizeof...(PartIterators) &&
                 std::same_as<ParameterIterator, detail::NoParameters>)
    explicit Members(Ranges&&... ranges)
        : parts_(std::ranges::begin(ranges)...), count_((std::min)({length(ranges)...})), end_(count_),
          valid_(((length(ranges) == count_) && ...)) {}

    /// Gives each member a value of its own, which the function receives as its last argument.
    template <detail::MemberRange Range>
        requires std::same_as<ParameterIterator, detail::NoParameters>
    [[nodiscard]] auto with(Range&& parameters) const {
        return Members<std::ranges::iterator_t<Range>, PartIterators...>(
            *this, std::ranges::begin(parameters), length(parameters));
    }

    /// Only the members whose index is in [begin, end), for one job of a job system. Indices stay those of
    /// the whole ranges, and `end` may be beyond the last.
    [[nodiscard]] Members slice(std::size_t begin, std::size_t end) const {
        Members part = *this;
        part.end_ = std::clamp(end, begin_, end_);
        part.begin_ = std::clamp(begin, begin_, part.end_);
        return part;
    }

    [[nodiscard]] std::size_t size() const { return end_ - begin_; }
    /// False if the ranges differ in length. Such an ensemble is refused and left as it is.
    [[nodiscard]] bool valid() const { return valid_; }

private:
    template <class, class...>
    friend class Members;
    friend struct detail::MemberAccess;

    Members(const Members<detail::NoParameters, PartIterators...>& states, ParameterIterator parameters,
            std::size_t count)
        : parts_(states.parts_), parameters_(parameters), count_(states.count_), begin_(states.begin_),
          end_(states.end_), valid_(states.valid_ && count == count_) {}

    static std::size_t length(auto& range) { return static_cast<std::size_t>(std::ranges::size(range)); }

    std::tuple<PartIterators...> parts_;
    ParameterIterator parameters_{};
    std::size_t count_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    bool valid_ = false;
};

template <class... Ranges>
    requires(sizeof...(Ranges) >= 1 && sizeof...(Ranges) <= 3)
Members(Ranges&&...) -> Members<detail::NoParameters, std::ranges::iterator_t<Ranges>...>;

struct detail::MemberAccess {
    static std::size_t first(const auto& members) { return members.begin_; }
    static std::size_t last(const auto& members) { return members.end_; }

    /// Calls `fn` with an iterator to member `i` of each part.
    static decltype(auto) visit_parts(const auto& members, std::size_t i, const auto& fn) {
        return std::apply([&](auto... parts) { return fn((parts + static_cast<std::ptrdiff_t>(i))...); },
                          members.parts_);
    }

    static auto parameters(const auto& members, std::size_t i) {
        return members.parameters_ + static_cast<std::ptrdiff_t>(i);
    }
};

} // namespace stepwell
