/* The small tagger's forward pass. It computes what network.onnx does, and touches no Python. */

#include "layers.h"
#include "tables.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The stored arrays are little-endian, so this machine will use ONNX Runtime."
#endif

#define MOST_TABLES 3
#define MOST_LAYERS 256 /* Also the most that their dilations add up to. */
#define CHUNK 576       /* Characters read at once: whole tiles, whose activations stay in cache. */

typedef struct {
    int width, ngram_width, is_eight_bit, reach, margin, gap, table_count, layer_count;
    size_t alphabet, character_bytes;
    const char *characters;
    const float *character_scales;
    Table tables[MOST_TABLES];
    Layer mixer, layers[MOST_LAYERS];
    Apply *apply;
} Network;

/* One call's working memory. */
typedef struct {
    const Network *network;
    Layer head;
    int step;   /* The most characters that one chunk tags. */
    int stride; /* From a channel to the next. */
    void *memory;
} Pass;

/* Returns 0 if memory is short. */
static int start_pass(Pass *pass, size_t length) {
    const Network *network = pass->network;
    int overlap = 2 * (network->margin - network->reach);
    pass->step = length < (size_t)(CHUNK - overlap) ? (int)length : CHUNK - overlap;
    /* An odd number of cache lines, so that the channels don't compete for the same cache sets. */
    pass->stride = ((pass->step + overlap + WIDEST_TILE + 15) / 16 | 1) * 16;
    size_t rows = 2 * network->width + network->mixer.inputs + pass->head.outputs + 1;
    /* Zeroed, because arithmetic on leftover bits past the last character could be slow. */
    pass->memory = calloc(rows * pass->stride + 16, sizeof(float));
    return pass->memory != NULL;
}

/* Turn a vector for each character into a row for each channel. */
static void spread(const Network *network, const char *const *vectors, int count, int width,
                   const float *scales, float *rows, int stride) {
    for (int first = 0; first < width; first += network->is_eight_bit ? 4 : 1) {
        if (!network->is_eight_bit) {
            for (int place = 0; place < count; place++)
                memcpy(rows + first * stride + place, vectors[place] + 4 * first, 4);
            continue;
        }
        /* Four channels move as one word, and vector instructions then take them apart. */
        uint32_t words[CHUNK];
        for (int place = 0; place < count; place++) memcpy(words + place, vectors[place] + first, 4);
        for (int c = first; c < first + 4 && c < width; c++) {
            float scale = scales ? scales[c] : 1, *row = rows + c * stride;
            int shift = 24 - 8 * (c - first);
            for (int place = 0; place < count; place++)
                row[place] = scale * (float)((int32_t)(words[place] << shift) >> 24);
        }
    }
}

/* `ids` is readable for the network's reach on each side. */
static void look_up(const Network *network, const uint16_t *ids, int count, int stride,
                    float *characters, float *ngrams, float *real) {
    const char *vectors[CHUNK];
    for (int place = 0; place < count; place++) {
        vectors[place] = network->characters + ids[place] * network->character_bytes;
        real[place] = ids[place] != 0;
    }
    spread(network, vectors, count, network->width, network->character_scales, characters, stride);
    for (int t = 0, width = network->ngram_width; t < network->table_count; t++) {
        const Table *table = &network->tables[t];
        uint64_t keys[CHUNK];
        for (int place = 0; place < count; place++) {
            const uint16_t *first = ids + place - (table->size - 1) / 2;
            uint64_t key = 0;
            for (int i = 0; i < table->size; i++) key = key << ID_BITS | first[i];
            const char *entry = entry_at(table, first_slot(table, keys[place] = key));
            __builtin_prefetch(entry);
            __builtin_prefetch(entry + 64);
        }
        for (int place = 0; place < count; place++) vectors[place] = vector_of(table, keys[place]);
        spread(network, vectors, count, width, NULL, ngrams + t * width * stride, stride);
    }
}

/* The logits of `count` characters, a tag to each stride, for ids with the margin on each side. */
static float *tag_chunk(const Pass *pass, const uint16_t *ids, int count) {
    const Network *network = pass->network;
    int stride = pass->stride, width = network->width;
    float *vectors = (float *)(((uintptr_t)pass->memory + 63) & ~(uintptr_t)63);
    float *next = vectors + width * stride, *ngrams = next + width * stride;
    float *logits = ngrams + network->mixer.inputs * stride;
    float *real = logits + pass->head.outputs * stride;
    count += 2 * (network->margin - network->reach);
    look_up(network, ids + network->reach, count, stride, next, ngrams, real);
    network->apply(&network->mixer, ngrams, next, real, vectors, stride, count);
    for (int l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        count -= 2 * layer->dilation;
        real += layer->dilation;
        const float *mask = l + 1 < network->layer_count ? real : NULL;
        network->apply(layer, vectors, vectors + layer->dilation, mask, next, stride, count);
        float *spent = vectors;
        vectors = next;
        next = spent;
    }
    network->apply(&pass->head, vectors, NULL, NULL, logits, stride, count);
    return logits;
}

static int chunk_length(const Pass *pass, size_t remaining) {
    return remaining < (size_t)pass->step ? (int)remaining : pass->step;
}

/* Write `(tags, length)` logits. Returns 0 if memory is short. */
static int write_logits(Pass *pass, const uint16_t *ids, size_t length, int tags, float *out) {
    if (!start_pass(pass, length)) return 0;
    for (size_t start = 0; start < length; start += pass->step) {
        int count = chunk_length(pass, length - start);
        const float *logits = tag_chunk(pass, ids + start, count);
        for (int tag = 0; tag < tags; tag++)
            memcpy(out + tag * length + start, logits + tag * pass->stride, count * sizeof(float));
    }
    free(pass->memory);
    return 1;
}
