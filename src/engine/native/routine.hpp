// Machine code that is made at run time, and when it is made.
#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <mutex>
#include <vector>

namespace stepwell::engine::native {

/// Any number of threads may run one at once.
struct Routine {
    void (*entry)(const void* const* arrays, std::size_t scalars, const void* memory) = nullptr;
    std::shared_ptr<void> memory;
    std::vector<double> fractions; ///< of a step, at which it reads the time

    /// `arrays` is the table that the listing's places index. A loop goes on until it has covered `scalars`.
    void run(const void* const* arrays, std::size_t scalars) const { entry(arrays, scalars, memory.get()); }
};

/// A routine that is made once it has been wanted often enough to pay for that.
class LazyRoutine {
public:
    static constexpr std::uint32_t patience = 16;

    /// Null until then, while another thread makes it, and for good if `make` gives one that can't run.
    template <std::invocable Make>
    const Routine* get(const Make& make) {
        if (ready_.load(std::memory_order_acquire)) [[likely]]
            return &routine_;
        if (wanted_.load(std::memory_order_relaxed) > patience || wanted_++ != patience)
            return nullptr;
        routine_ = make();
        ready_.store(routine_.entry != nullptr, std::memory_order_release);
        return routine_.entry != nullptr ? &routine_ : nullptr;
    }

private:
    Routine routine_;
    std::atomic<bool> ready_ = false;
    std::atomic<std::uint32_t> wanted_ = 0;
};

/// Those that all users of a program share.
class Routines {
public:
    /// All that tells one from another.
    using Key = std::array<std::uintptr_t, 5>;

    /// A new entry holds on to `owner`, so that no address in its key comes to mean something else.
    LazyRoutine& find(const Key& key, std::shared_ptr<const void> owner = {});

private:
    struct Entry {
        Key key{};
        std::shared_ptr<const void> owner;
        LazyRoutine routine;
    };
    std::mutex mutex_;
    std::forward_list<Entry> entries_;
};

} // namespace stepwell::engine::native
