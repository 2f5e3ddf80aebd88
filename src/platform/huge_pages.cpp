// The command's `new`. It asks for huge pages for large arrays, as NumPy does: touching the small ones for
// the first time would be most of a large model's start.
#include <cstdlib>
#include <new>

#include <sys/mman.h>

#ifdef MADV_HUGEPAGE

void* operator new(std::size_t size) {
    constexpr std::size_t huge_page = 2 << 20;
    void* memory = nullptr;
    if (size < huge_page)
        memory = std::malloc(size == 0 ? 1 : size);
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
