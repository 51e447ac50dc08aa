/* The n-gram tables: open addressing, with each vector beside its key to save a cache miss. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#define ID_BITS 15

typedef struct {
    int size; /* Characters in an n-gram. */
    size_t entry_bytes;
    uint32_t slots;
    /* Each entry is its key plus 1, or 0 if free, then its vector. The last is the shared row. */
    char *entries;
} Table;

static inline char *entry_at(const Table *table, uint32_t slot) {
    return table->entries + slot * table->entry_bytes;
}

static inline uint32_t first_slot(const Table *table, uint64_t key) {
    return (uint32_t)((((key * 0x9E3779B97F4A7C15u) >> 32) * table->slots) >> 32);
}

/* The entry that holds `key`, or the free one where it would go. */
static inline uint64_t *probe(const Table *table, uint64_t key) {
    for (uint32_t slot = first_slot(table, key);; slot = slot + 1 < table->slots ? slot + 1 : 0) {
        uint64_t *entry = (uint64_t *)entry_at(table, slot);
        if (*entry == key + 1 || !*entry) return entry;
    }
}

static inline const void *vector_of(const Table *table, uint64_t key) {
    const uint64_t *entry = probe(table, key);
    return (*entry ? entry : (const uint64_t *)entry_at(table, table->slots)) + 1;
}

/* Look-ups land all over a table, and with small pages most would miss the address cache. */
static void ask_for_large_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t page = 2 << 20, skipped = -(uintptr_t)memory & (page - 1);
    if (bytes >= skipped + page) madvise(memory + skipped, (bytes - skipped) & -page, MADV_HUGEPAGE);
#endif
}

/* Row 0 of `vectors` is the shared one, and key i owns row i + 1. Returns 0 if memory is short. */
static int fill_table(Table *table, const char *keys, size_t count, const char *vectors,
                      size_t vector_bytes) {
    table->entry_bytes = 8 + (vector_bytes + 7) / 8 * 8;
    table->slots = (uint32_t)(count + count / 2 + 1);
    table->entries = calloc((size_t)table->slots + 1, table->entry_bytes);
    if (!table->entries) return 0;
    ask_for_large_pages(table->entries, table->slots * table->entry_bytes);
    memcpy(entry_at(table, table->slots) + 8, vectors, vector_bytes);
    for (size_t row = 0; row < count; row++) {
        uint64_t key;
        memcpy(&key, keys + 8 * (row + 16 < count ? row + 16 : row), 8);
        __builtin_prefetch(entry_at(table, first_slot(table, key)));
        memcpy(&key, keys + 8 * row, 8);
        uint64_t *entry = probe(table, key);
        *entry = key + 1;
        memcpy(entry + 1, vectors + (row + 1) * vector_bytes, vector_bytes);
    }
    return 1;
}
