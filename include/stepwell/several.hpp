// A number of events or contacts of one form, as one handler.
#pragma once

#include <stepwell/integrate.hpp>

#include <vector>

namespace stepwell {
namespace detail {

template <class T>
struct GrowingList : std::vector<T> {
    using std::vector<T>::vector;
};

template <class H>
struct Several {
    static constexpr WatchKind kind = H::kind;
    std::vector<H> elements;
};

/// An event or a contact, but not a `restart`.
template <class H>
concept Repeatable = requires { H::action; } && !Marker<H>;

} // namespace detail

/// The handlers `make(0)` to `make(count - 1)`, as if each were passed in turn. A trigger, or the function of
/// an `at`, may return a range with a number for each of them: then only the first one's is called.
template <std::invocable<std::size_t> Make>
    requires detail::Repeatable<std::invoke_result_t<Make&, std::size_t>>
[[nodiscard]] auto several(std::size_t count, Make make) {
    detail::Several<std::invoke_result_t<Make&, std::size_t>> all;
    all.elements.reserve(count);
    for (std::size_t k = 0; k < count; ++k)
        all.elements.push_back(make(k));
    return all;
}

} // namespace stepwell
