/* Replaces glibc's allocator with one that counts, and that fails when it is told to. */
#ifndef TENURE_TESTS_HEAP_H
#define TENURE_TESTS_HEAP_H

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

/* What the whole process has allocated and not freed. */
static long heap_blocks, heap_bytes;

/* A thread's allocations are numbered from 1, and those from `first` to `last` fail. */
static __thread struct { long made, first, last; } heap_failures;

static bool heap_refuses(void) {
    long number = ++heap_failures.made;
    bool refuses = number >= heap_failures.first && number <= heap_failures.last;
    if (refuses) errno = ENOMEM;
    return refuses;
}

static void *heap_count(void *block, long sign) {
    if (!block) return NULL;
    __atomic_add_fetch(&heap_blocks, sign, __ATOMIC_RELAXED);
    __atomic_add_fetch(&heap_bytes, sign * (long)malloc_usable_size(block), __ATOMIC_RELAXED);
    return block;
}

void *malloc(size_t size) { return heap_refuses() ? NULL : heap_count(__libc_malloc(size), 1); }

void *calloc(size_t count, size_t size) {
    return heap_refuses() ? NULL : heap_count(__libc_calloc(count, size), 1);
}

void *realloc(void *block, size_t size) {
    if (heap_refuses()) return NULL;
    void *moved = __libc_realloc(heap_count(block, -1), size);
    heap_count(moved || size == 0 ? moved : block, 1);
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    void *made = heap_refuses() ? NULL : heap_count(__libc_memalign(alignment, size), 1);
    if (made) *block = made;
    return made ? 0 : ENOMEM;
}

void free(void *block) { __libc_free(heap_count(block, -1)); }

#endif
