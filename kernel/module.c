/* spacy_weidc.runtime._kernel. kernel.py lays the arrays out; this checks that their sizes agree. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "boundaries.h"

#define NAME "spacy_weidc.runtime._kernel"
#define MOST_CHANNELS 65536

static int holds(int condition, const char *fault) {
    if (!condition) PyErr_SetString(PyExc_ValueError, fault);
    return condition;
}

static int is_channel_count(int count) { return 0 < count && count <= MOST_CHANNELS; }

/* The layer borrows `weights`, which must outlive it. */
static int set_layer(Layer *layer, PyObject *weights, int inputs, int outputs, int dilation) {
    char *data;
    Py_ssize_t bytes;
    if (PyBytes_AsStringAndSize(weights, &data, &bytes) < 0) return 0;
    *layer = (Layer){inputs, outputs, dilation ? 3 : 1, dilation, (const float *)data};
    return holds(is_channel_count(inputs) && is_channel_count(outputs) &&
                     outputs % OUTPUT_BLOCK == 0 &&
                     bytes == (Py_ssize_t)4 * outputs * (1 + layer->taps * inputs),
                 "a layer has the wrong size");
}

static int add_table(Network *network, PyObject *arrays) {
    Py_buffer keys, vectors;
    if (!holds(network->table_count < MOST_TABLES && PyTuple_Check(arrays), "a table is extra") ||
        !PyArg_ParseTuple(arrays, "y*y*", &keys, &vectors))
        return 0;
    Table *table = &network->tables[network->table_count];
    table->size = 2 + network->table_count++;
    network->gap = network->margin = network->reach = table->size / 2;
    size_t count = keys.len / 8, bytes = network->ngram_width * (network->is_eight_bit ? 1 : 4);
    int done = holds(count < INT32_MAX && (size_t)vectors.len == (count + 1) * bytes,
                     "a table has the wrong size") &&
               (fill_table(table, keys.buf, count, vectors.buf, bytes) || PyErr_NoMemory());
    PyBuffer_Release(&keys);
    PyBuffer_Release(&vectors);
    return done;
}

static int add_layer(Network *network, PyObject *described) {
    PyObject *weights;
    int dilation, width = network->width;
    if (!holds(PyTuple_Check(described), "a layer is not a tuple") ||
        !PyArg_ParseTuple(described, "Si", &weights, &dilation) ||
        !holds(0 < dilation && dilation <= MOST_LAYERS - (network->margin - network->reach),
               "the dilations reach too far"))
        return 0;
    network->margin += dilation;
    if (dilation > network->gap) network->gap = dilation;
    return set_layer(&network->layers[network->layer_count++], weights, width, width, dilation);
}

static void free_network(PyObject *capsule) {
    Network *network = PyCapsule_GetPointer(capsule, NAME);
    for (int t = 0; t < network->table_count; t++) free(network->tables[t].entries);
    free(network);
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    Network *network = calloc(1, sizeof(Network));
    if (!network) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(network, NAME, free_network);
    if (!capsule) return free(network), NULL;
    PyObject *characters, *scales, *mixer, *layers, *tables;
    int bits;
    int done = PyArg_ParseTuple(arguments, "iipiSSSO!O!", &network->width, &network->ngram_width,
                                &network->is_eight_bit, &bits, &characters, &scales, &mixer,
                                &PyTuple_Type, &layers, &PyTuple_Type, &tables) &&
               holds(is_channel_count(network->ngram_width), "the n-grams have no width") &&
               holds(PyBytes_Size(scales) == 4 * (Py_ssize_t)network->width, "a scale is missing");
    for (Py_ssize_t t = 0; done && t < PyTuple_Size(tables); t++)
        done = add_table(network, PyTuple_GetItem(tables, t));
    done = done && set_layer(&network->mixer, mixer, network->table_count * network->ngram_width,
                             network->width, 0);
    for (Py_ssize_t l = 0; done && l < PyTuple_Size(layers); l++)
        done = add_layer(network, PyTuple_GetItem(layers, l));
    if (!done) {
        Py_DECREF(capsule);
        return NULL;
    }
    network->characters = PyBytes_AsString(characters);
    network->character_scales = (const float *)PyBytes_AsString(scales);
    network->character_bytes = network->width * (network->is_eight_bit ? 1 : 4);
    network->alphabet = PyBytes_Size(characters) / network->character_bytes;
    network->apply = widest_apply(bits);
    /* The arguments own the bytes that the network borrows. */
    PyCapsule_SetContext(capsule, Py_NewRef(arguments));
    return capsule;
}

static int set_head(Pass *pass, PyObject *capsule, PyObject *weights, int tags) {
    return (pass->network = PyCapsule_GetPointer(capsule, NAME)) &&
           holds(is_channel_count(tags), "there are no tags") &&
           set_layer(&pass->head, weights, pass->network->width,
                     (tags + OUTPUT_BLOCK - 1) / OUTPUT_BLOCK * OUTPUT_BLOCK, 0);
}

static int are_known(const Network *network, const Py_buffer *ids) {
    uint16_t highest = 0;
    for (Py_ssize_t i = 0; i < ids->len / 2; i++)
        if (((const uint16_t *)ids->buf)[i] > highest) highest = ((const uint16_t *)ids->buf)[i];
    return holds(highest < network->alphabet, "an id is not in the alphabet");
}

/* Both take the network, a head, its count of tags, the ids and an array to fill. */
static PyObject *run(PyObject *arguments, int wants_logits) {
    PyObject *capsule, *head;
    Py_buffer ids, out;
    Pass pass;
    int tags;
    if (!PyArg_ParseTuple(arguments, "OSiy*w*", &capsule, &head, &tags, &ids, &out)) return NULL;
    int done = set_head(&pass, capsule, head, tags) && are_known(pass.network, &ids);
    Py_ssize_t length = ids.len / 2 - (done && wants_logits ? 2 * pass.network->margin : 0);
    if (done && (done = holds(wants_logits ? length >= 0 && out.len == 4 * length * tags
                                           : tags == 4 && out.len == 4 * length,
                              "the output has the wrong size"))) {
        Py_BEGIN_ALLOW_THREADS
        done = wants_logits ? write_logits(&pass, ids.buf, length, tags, out.buf)
                            : write_end_scores(&pass, ids.buf, length, out.buf);
        Py_END_ALLOW_THREADS
        if (!done) PyErr_NoMemory();
    }
    PyBuffer_Release(&ids);
    PyBuffer_Release(&out);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *logits(PyObject *module, PyObject *arguments) { return run(arguments, 1); }

static PyObject *end_scores(PyObject *module, PyObject *arguments) { return run(arguments, 0); }

static PyObject *words_between(PyObject *text, const float *scores, const char *kinds,
                               Py_ssize_t start, Py_ssize_t stop) {
    PyObject *words = PyList_New(0);
    for (Py_ssize_t last = start; words && last < stop; last++) {
        if (!(scores[last] > 0)) continue;
        if (kinds[start] != ' ') {
            PyObject *word = PyUnicode_Substring(text, start, last + 1);
            if (!word || PyList_Append(words, word) < 0) Py_CLEAR(words);
            Py_XDECREF(word);
        }
        start = last + 1;
    }
    return words;
}

static PyObject *words(PyObject *module, PyObject *arguments) {
    PyObject *text, *offsets;
    Py_buffer scores, kinds;
    if (!PyArg_ParseTuple(arguments, "Uy*y*O!", &text, &scores, &kinds, &PyList_Type, &offsets))
        return NULL;
    PyObject *texts = holds(scores.len == 4 * kinds.len, "a score is missing") ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 1, start = 0; texts && i < PyList_Size(offsets); i++) {
        Py_ssize_t stop = PyLong_AsSsize_t(PyList_GetItem(offsets, i));
        PyObject *own = holds(start <= stop && stop <= kinds.len, "an offset is out of order")
                            ? words_between(text, scores.buf, kinds.buf, start, stop)
                            : NULL;
        if (!own || PyList_Append(texts, own) < 0) Py_CLEAR(texts);
        Py_XDECREF(own);
        start = stop;
    }
    PyBuffer_Release(&scores);
    PyBuffer_Release(&kinds);
    return texts;
}

static PyMethodDef methods[] = {
    {"load", load, METH_VARARGS, NULL},
    {"logits", logits, METH_VARARGS, NULL},
    {"end_scores", end_scores, METH_VARARGS, NULL},
    {"words", words, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, NAME, NULL, 0, methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
