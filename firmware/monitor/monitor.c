#include "monitor.h"

#include "cursor.h"

/* Byte offsets. A reply has a status where a request has its body. */
enum { AT_VERSION, AT_COMMAND, AT_SEQUENCE, AT_BODY, AT_REPLY_BODY = AT_BODY + 4, AT_PIECE = AT_BODY + 4 };

/* A reply overwrites its request, so a command reads all that it needs before it appends. */
typedef struct {
    limber *core;
    const byte_stream *stream;
    uint8_t *buffer;
    size_t capacity;
    span description;
    size_t reply_length;
    /* An image ends with its CRC. These are of the one that was loaded last, and of the bytes taken last. */
    uint32_t image_crc, last_word;
    /* A load in pieces has the buffer's end as its scratch. Its last piece began at `last_offset`. */
    bool loading;
    uint32_t last_offset, next_offset;
    /* The last request, if it was a run that keeps keys, and how the last run ended. */
    struct {
        bool is_last;
        uint8_t sequence;
        uint32_t crc;
        limber_error error;
    } run;
} monitor;

static void store_word(uint8_t *at, uint32_t word) {
    for (unsigned i = 0; i < 4; i++, word >>= 8) at[i] = (uint8_t)word;
}

static void append_word(monitor *self, uint32_t word) {
    store_word(self->buffer + self->reply_length, word);
    self->reply_length += 4;
}

static limber_error append_output(monitor *self, uint32_t slot) {
    uint32_t bits;
    limber_error error = limber_output_bits(self->core, slot, &bits);
    if (error) return error;
    uint32_t length = (bits + 7) / 8;
    if (4 + length > self->capacity - self->reply_length) return LIMBER_ERROR_SHORT_BUFFER;
    append_word(self, length);
    uint8_t *value = self->buffer + self->reply_length;
    self->reply_length += length;
    return limber_read(self->core, slot, value, length);
}

/* Sets a bit of `written` for each slot that now holds a value. */
static limber_error write_inputs(limber *core, cursor *request, uint32_t *written) {
    for (uint32_t count = take_word(request); count > 0; count--) {
        uint32_t slot = take_word(request);
        uint32_t bits = take_word(request);
        span value = take_string(request);
        if (request->overrun) break;
        limber_error error = limber_write(core, slot, bits, value.bytes, value.length);
        if (error) return error;
        *written |= UINT32_C(1) << slot;
    }
    return request->overrun || request->left > 0 ? LIMBER_ERROR_BAD_ACCESS : LIMBER_OK;
}

/* A run drops these inputs when it ends; a job that never started must not leave them behind. */
static void discard_inputs(limber *core, uint32_t written) {
    for (uint32_t slot = 0; slot < LIMBER_KEPT_SLOTS_FROM; slot++)
        if (written >> slot & 1) limber_discard(core, slot);
}

static limber_error await_end(monitor *self) {
    const limber_bus *bus = &self->core->bus;
    uint64_t reported = 0;
    limber_error error;
    while ((error = limber_poll(self->core)) == LIMBER_ERROR_BUSY) {
        uint64_t cycles = limber_cycles(self->core);
        if (cycles - reported >= LIMBER_MONITOR_SIGN_OF_LIFE_CYCLES) {
            frame_send_empty(self->stream);
            reported = cycles;
        }
        if (bus->wait) bus->wait(bus->context);
    }
    return error;
}

static limber_error run_entry(monitor *self, cursor *inputs, uint32_t entry, uint64_t cycle_limit) {
    uint32_t written = 0;
    limber_error error = write_inputs(self->core, inputs, &written);
    if (!error) error = limber_start(self->core, entry, cycle_limit);
    if (error) discard_inputs(self->core, written);
    return error ? error : await_end(self);
}

/* A job that `has_run` is only reported again, from the outputs that still stand in the core. */
static limber_error run_job(monitor *self, cursor *request, bool has_run) {
    uint32_t entry = take_word(request);
    uint64_t cycle_limit = take_word(request);
    cycle_limit |= (uint64_t)take_word(request) << 32;
    uint32_t outputs = take_word(request);
    uint32_t output_slots[LIMBER_OPERAND_SLOTS];
    if (outputs > LIMBER_OPERAND_SLOTS) return LIMBER_ERROR_BAD_ACCESS;
    for (uint32_t i = 0; i < outputs; i++) output_slots[i] = take_word(request);

    if (!has_run) self->run.error = run_entry(self, request, entry, cycle_limit);
    limber_error error = self->run.error;
    if (error) return error;

    uint64_t cycles = limber_cycles(self->core);
    append_word(self, (uint32_t)cycles);
    append_word(self, (uint32_t)(cycles >> 32));
    for (uint32_t i = 0; i < outputs && !error; i++) error = append_output(self, output_slots[i]);
    if (error) return error;
    if (self->capacity - self->reply_length < 8) return LIMBER_ERROR_SHORT_BUFFER;
    append_word(self, limber_products(self->core));
    append_word(self, limber_product_cycles(self->core));
    return LIMBER_OK;
}

/* An entry may change its keys, so a request that is sent again must not run it twice. */
static limber_error run_keeping(monitor *self, cursor *request, bool follows_one) {
    uint8_t sequence = self->buffer[AT_SEQUENCE];
    uint32_t crc = limber_crc32(0, request->at, request->left);
    bool has_run = follows_one && sequence == self->run.sequence && crc == self->run.crc;
    self->run.is_last = true;
    self->run.sequence = sequence;
    self->run.crc = crc;
    return run_job(self, request, has_run);
}

static limber_error give_keys(monitor *self, cursor *request) {
    size_t length = request->left;
    uint32_t written = 0;
    limber_error error = write_inputs(self->core, request, &written);
    discard_inputs(self->core, written);
    /* The core is to hold the only copy. */
    for (size_t i = 0; i < length; i++) ((volatile uint8_t *)self->buffer)[AT_BODY + i] = 0;
    return error;
}

static limber_error describe(monitor *self) {
    span text = self->description;
    if (8 + text.length > self->capacity - self->reply_length) return LIMBER_ERROR_SHORT_BUFFER;
    append_word(self, self->image_crc);
    append_word(self, (uint32_t)text.length);
    for (size_t i = 0; i < text.length; i++) self->buffer[self->reply_length++] = text.bytes[i];
    return LIMBER_OK;
}

static void note_last_word(monitor *self, const cursor *taken) {
    for (size_t i = taken->left < 4 ? 0 : taken->left - 4; i < taken->left; i++)
        self->last_word = self->last_word >> 8 | (uint32_t)taken->at[i] << 24;
}

static limber_error load_whole(monitor *self, const cursor *image) {
    self->loading = false;
    note_last_word(self, image);
    limber_error error = limber_load(self->core, image->at, image->left);
    if (!error) self->image_crc = self->last_word;
    return error;
}

/* At least a quarter of the buffer is left for the pieces. */
static size_t scratch_offset(const monitor *self) {
    size_t most = self->capacity - self->capacity / 4;
    return self->capacity - (most < LIMBER_LOAD_SCRATCH_BYTES ? most : LIMBER_LOAD_SCRATCH_BYTES);
}

static limber_error begin_load(monitor *self) {
    size_t scratch = scratch_offset(self);
    limber_error error = limber_load_begin(self->core, self->buffer + scratch, self->capacity - scratch);
    self->loading = !error;
    self->last_offset = self->next_offset = 0;
    append_word(self, (uint32_t)(scratch - AT_PIECE - FRAME_CRC_BYTES));
    return error;
}

static limber_error load_piece(monitor *self, cursor *request) {
    uint32_t offset = take_word(request);
    if (!self->loading || request->overrun) return LIMBER_ERROR_BAD_ACCESS;
    uint32_t end = offset + (uint32_t)request->left;
    /* A host that has missed the reply sends the same piece again. */
    if (offset == self->last_offset && end == self->next_offset) return LIMBER_OK;
    if (offset != self->next_offset) return LIMBER_ERROR_BAD_ACCESS;
    note_last_word(self, request);
    limber_error error = limber_load_piece(self->core, request->at, request->left);
    self->loading = !error;
    self->last_offset = offset;
    self->next_offset = end;
    return error;
}

static limber_error end_load(monitor *self) {
    if (!self->loading) return LIMBER_ERROR_BAD_ACCESS;
    self->loading = false;
    limber_error error = limber_load_end(self->core);
    if (!error) self->image_crc = self->last_word;
    return error;
}

static limber_error obey(monitor *self, size_t length) {
    cursor body = {self->buffer + AT_BODY, length - AT_BODY, false};
    bool follows_run = self->run.is_last;
    self->run.is_last = false;
    if (self->buffer[AT_VERSION] != LIMBER_MONITOR_VERSION) return LIMBER_ERROR_UNSUPPORTED;
    switch (self->buffer[AT_COMMAND]) {
    case LIMBER_MONITOR_LOAD: return MONITOR_LOCKED ? LIMBER_ERROR_LOCKED : load_whole(self, &body);
    case LIMBER_MONITOR_LOAD_BEGIN: return MONITOR_LOCKED ? LIMBER_ERROR_LOCKED : begin_load(self);
    case LIMBER_MONITOR_LOAD_PIECE: return MONITOR_LOCKED ? LIMBER_ERROR_LOCKED : load_piece(self, &body);
    case LIMBER_MONITOR_LOAD_END: return MONITOR_LOCKED ? LIMBER_ERROR_LOCKED : end_load(self);
    case LIMBER_MONITOR_RUN: {
        /* Jobs stand alone, so no later host may use this one's key. */
        limber_error error = run_job(self, &body, false);
        if (!MONITOR_LOCKED) limber_discard_key(self->core);
        return error;
    }
    case LIMBER_MONITOR_GIVE_KEYS: return MONITOR_LOCKED ? LIMBER_ERROR_LOCKED : give_keys(self, &body);
    case LIMBER_MONITOR_RUN_KEEPING: return run_keeping(self, &body, follows_run);
    case LIMBER_MONITOR_LOCK: return limber_lock(self->core);
    case LIMBER_MONITOR_DISCARD_KEYS:
        if (!MONITOR_LOCKED) limber_discard_key(self->core);
        return LIMBER_OK;
    case MONITOR_DESCRIBE: return describe(self);
    case LIMBER_MONITOR_EXIT: return LIMBER_OK;
    default: return LIMBER_ERROR_UNSUPPORTED;
    }
}

void monitor_serve(limber *core, const byte_stream *stream, uint8_t *buffer, size_t capacity) {
    monitor_serve_described(core, stream, buffer, capacity, NULL, 0);
}

void monitor_serve_described(limber *core, const byte_stream *stream, uint8_t *buffer, size_t capacity,
                             const uint8_t *description, size_t description_length) {
    for (const char *text = LIMBER_MONITOR_READY_LINE; *text; text++)
        stream->put(stream->context, (uint8_t)*text);
    monitor self = {core, stream, buffer, capacity, {description, description_length},
                    0, 0, 0, false, 0, 0, {false, 0, 0, LIMBER_OK}};
    for (;;) {
        self.reply_length = AT_REPLY_BODY;
        size_t length = 0;
        frame_status frame = frame_receive(stream, buffer, capacity, &length);
        if (frame == FRAME_CLOSED) return;
        /* A frame that has reached the scratch has spoilt it. */
        if (length + FRAME_CRC_BYTES > scratch_offset(&self)) self.loading = false;

        limber_error error;
        if (frame == FRAME_GARBLED || length < AT_BODY) {
            buffer[AT_COMMAND] = LIMBER_MONITOR_GARBLED;
            buffer[AT_SEQUENCE] = 0;
            error = LIMBER_ERROR_BAD_ACCESS;
        } else {
            error = frame == FRAME_TOO_LONG ? LIMBER_ERROR_TOO_LONG : obey(&self, length);
        }

        buffer[AT_VERSION] = LIMBER_MONITOR_VERSION;
        store_word(buffer + AT_BODY, error);
        frame_send(stream, buffer, error ? (size_t)AT_REPLY_BODY : self.reply_length);
        if (!error && buffer[AT_COMMAND] == LIMBER_MONITOR_EXIT) return;
    }
}
