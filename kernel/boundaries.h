/* From a text's ids to the log-odds that a word ends, as text/tags.py defines them. */

#include <math.h>

#include "network.h"

typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t QuadBits __attribute__((vector_size(16)));

static inline Quad choose(QuadBits mask, float value, Quad others) {
    return (Quad)((mask & (QuadBits)((Quad){0} + value)) | (~mask & (QuadBits)others));
}

/* exp in place, clipped to ±20. libm takes one number a call, which cost a tenth of the time. */
static void to_odds(float *logits, int count) {
    for (int i = 0; i < count; i += 4) {
        Quad x = *(Quad *)(logits + i);
        x = choose(x > 20, 20, choose(~(x > -20), -20, x));
        /* exp(x) = 2^n exp(rest), where the rest is small enough for seven terms of the series. */
        QuadBits n = __builtin_convertvector(x * 1.44269504f + 127.5f, QuadBits);
        Quad rest = x - __builtin_convertvector(n - 127, Quad) * 0.693147181f, sum = (Quad){0} + 1;
        UNROLLED for (int term = 6; term; term--) sum = 1 + sum * rest * (1.0f / term);
        *(Quad *)(logits + i) = sum * (Quad)(n << 23);
    }
}

/* The text's runs with `gap` paddings after each, and the margin on both sides. */
static uint16_t *spaced_out(const Network *network, const uint16_t *ids, size_t count,
                            size_t *length) {
    size_t runs = 1;
    for (size_t i = 1; i < count; i++) runs += ids[i - 1] && !ids[i];
    uint16_t *stream = calloc(count + runs * network->gap + 2 * network->margin, sizeof *stream);
    *length = 0;
    for (size_t i = 0, at = 0; stream && i < count; i++) {
        if (!ids[i]) continue;
        stream[network->margin + at++] = ids[i];
        *length = at;
        if (i + 1 < count && !ids[i + 1]) at += network->gap;
    }
    return stream;
}

/* White space has id 0. It, and each character before it, gets infinity. */
static int write_end_scores(Pass *pass, const uint16_t *ids, size_t count, float *scores) {
    size_t length, place = 0;
    uint16_t *stream = spaced_out(pass->network, ids, count, &length);
    if (!stream || !start_pass(pass, length)) return free(stream), 0;
    for (size_t i = 0; i < count; i++) scores[i] = INFINITY;
    float closes = 0, stays_open = 0;
    for (size_t start = 0; start < length; start += pass->step) {
        int chunk = chunk_length(pass, length - start), stride = pass->stride;
        float *odds = tag_chunk(pass, stream + start, chunk);
        for (int tag = 0; tag < 4; tag++) to_odds(odds + tag * stride, chunk);
        for (int i = 0; i < chunk; i++) {
            if (!stream[pass->network->margin + start + i]) continue;
            while (place < count && !ids[place]) place++;
            float begin = odds[i], inside = odds[stride + i];
            float end = odds[2 * stride + i], single = odds[3 * stride + i];
            if (place && place < count && ids[place - 1])
                scores[place - 1] =
                    0.5f * logf(closes * (begin + single) / (stays_open * (inside + end)));
            closes = end + single;
            stays_open = begin + inside;
            place++;
        }
    }
    free(pass->memory);
    free(stream);
    return 1;
}
