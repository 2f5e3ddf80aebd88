// The command's `new`. It asks for huge pages for large arrays, as NumPy does: touching the small ones for
// the first time would be most of a large model's start.
#include <cstdint>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

#if defined(MADV_HUGEPAGE) && defined(__GLIBC__)

#include <malloc.h>

namespace {

constexpr std::size_t huge_page = 2 << 20;

/// Arrays of a middling size share huge pages. Those must be asked for before they are touched, so the heap
/// grows well ahead of them.
void* from_huge_heap(std::size_t size) {
    [[maybe_unused]] static const bool padded =
        ::mallopt(M_TOP_PAD, 8 * huge_page) + ::mallopt(M_MMAP_THRESHOLD, 8 * huge_page) == 2;
    auto* const memory = static_cast<char*>(std::malloc(size));
    if (memory != nullptr)
        ::madvise(memory - (reinterpret_cast<std::uintptr_t>(memory) % huge_page), 4 * huge_page,
                  MADV_HUGEPAGE);
    return memory;
}

} // namespace

void* operator new(std::size_t size) {
    void* memory = nullptr;
    if (size < huge_page / 8)
        memory = std::malloc(size == 0 ? 1 : size);
    else if (size < huge_page)
        memory = from_huge_heap(size);
    else if (::posix_memalign(&memory, huge_page, size) == 0)
        ::madvise(memory, size, MADV_HUGEPAGE);
    if (memory == nullptr)
        throw std::bad_alloc();
    return memory;
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

#endif
