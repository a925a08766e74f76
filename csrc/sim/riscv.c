/*
 * RV32I and RV32E, with M, A, C and bit manipulation, timed as a Hazard3 with no wait states.
 * The table gives each instruction's own cycles, and this file adds the stalls.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "carries.h"
#include "extensions.h"
#include "monitor.h"
#include "riscv_alu.h"

enum { DISCARD = 32, NOWHERE = 1 /* no instruction or word has an odd address */ };

/* The instruction at each halfword of flash. `cycles` is 0 until it has run. */
static struct decoded {
    struct instruction it;
    uint8_t cycles;
} * decoded;

static uint8_t *flash, *ram;
static char part[512];
static unsigned register_count;

static struct {
    uint32_t x[DISCARD + 1];
    uint64_t now;
    uint64_t sums;      /* a bit for each register that holds a sum, while carries are recorded */
    uint32_t predicted; /* the address of the one branch that is predicted taken */
    uint32_t word_end;  /* the last compressed instruction that was the upper half of a word */
    uint32_t reserved;  /* by lr.w */
    uint8_t loading;    /* the register that the last instruction loaded, or DISCARD */
} cpu;

uint8_t *core_memory(uint32_t address)
{
    return within(layout.ram, address, 1) ? ram + (address - layout.ram.start)
                                          : flash + (address - layout.flash.start);
}

static inline uint32_t little_endian(const uint8_t *bytes, uint32_t size)
{
    uint32_t word = 0;
    for (uint32_t i = 0; i < size; i++) {
        word |= (uint32_t)bytes[i] << 8 * i;
    }
    return word;
}

void core_code_changed(struct range range)
{
    /* An instruction may start in the halfword before. */
    uint32_t first = (range.start - layout.flash.start) / 2;
    for (uint32_t i = first ? first - 1 : 0; 2 * i < range.end - layout.flash.start; i++) {
        if (decoded[i].cycles) {
            decoded[i].cycles = 0;
        }
    }
}

/* ---- Registers ---- */

static const struct {
    const char *name;
    uint8_t number;
} saved[] = {{"gp", 3},  {"tp", 4},  {"s0", 8},  {"s1", 9},  {"s2", 18}, {"s3", 19},  {"s4", 20},
             {"s5", 21}, {"s6", 22}, {"s7", 23}, {"s8", 24}, {"s9", 25}, {"s10", 26}, {"s11", 27}};

#define SAVED_COUNT ((int)(sizeof saved / sizeof *saved))

int core_preserved(struct preserved list[MAX_PRESERVED])
{
    for (int i = 0; i < SAVED_COUNT; i++) {
        list[i] = (struct preserved){saved[i].name, cpu.x[saved[i].number]};
    }
    return SAVED_COUNT;
}

void core_restore(const struct preserved list[MAX_PRESERVED])
{
    for (int i = 0; i < SAVED_COUNT; i++) {
        cpu.x[saved[i].number] = list[i].value;
    }
}

uint64_t core_context(void)
{
    /* The stack pointer is left out, as on the other cores. */
    return digest_bytes(cpu.x[1], &cpu.x[SP + 1], sizeof *cpu.x * (register_count - SP - 1));
}

/* ---- Decoding ---- */

static uint32_t fetch(uint32_t pc)
{
    uint32_t word = little_endian(core_memory(pc), 4);
    return (word & 3) == 3 ? word : word & 0xffff;
}

/* The compressed encodings that match a row, but that the manual reserves. */
static bool is_reserved(const struct instruction *it, uint32_t word)
{
    /* clang-format off */
    switch (it->row->name) {
    case RISCV_C_ADDI4SPN: case RISCV_C_ADDI16SP: case RISCV_C_LUI: return !it->constant;
    case RISCV_C_SLLI: case RISCV_C_SRLI: case RISCV_C_SRAI: return word >> 12 & 1;
    case RISCV_C_LWSP: return it->d == DISCARD;
    case RISCV_C_JR: return it->s == ZERO;
    default: return false;
    }
    /* clang-format on */
}

static ATTRIBUTES(cold) void refuse(uint32_t word)
{
    monitor_fault("crash", "instruction 0x%04" PRIx32 " is illegal, or a trap", word);
}

static ATTRIBUTES(cold, noinline) bool decode(struct decoded *entry, uint32_t pc)
{
    uint32_t word = fetch(pc);
    const struct row *row = row_find(riscv_rows, word);
    const char *lacked = riscv_lacks(part, row, word, (word & 3) == 3 ? 4 : 2);
    if (lacked && word) {
        monitor_fault("crash", "this part lacks %s", lacked);
        return false;
    }
    struct instruction it = riscv_decode(row, word, pc, DISCARD);
    uint8_t cycles = (uint8_t)row_value(row->cycles[RISCV_HAZARD3], word);
    if (!cycles || is_reserved(&it, word)) {
        refuse(word);
        return false;
    }
    if (it.name == RISCV_ATOMIC || it.name == RISCV_CSR) { /* their rows have no operands */
        it.d = word >> 7 & 31 ? word >> 7 & 31 : DISCARD;
        it.s = word >> 15 & 31;
        it.t = it.name == RISCV_ATOMIC ? word >> 20 & 31 : ZERO;
    }
    *entry = (struct decoded){it, cycles};
    return true;
}

/* ---- Memory ---- */

/* Returns NULL after a fault. */
static inline uint8_t *reach(uint32_t address, uint32_t size, bool write)
{
    if (!within(layout.ram, address, size) && (write || !within(layout.flash, address, size))) {
        monitor_fault("crash", "%s 0x%" PRIx32 ", outside RAM", write ? "wrote to" : "read from",
                      address);
        return NULL;
    }
    if (address % size) {
        monitor_fault("crash", "an unaligned access, at 0x%" PRIx32, address);
        return NULL;
    }
    monitor_access(address, write);
    return core_memory(address);
}

static inline uint32_t load(const struct instruction *it, uint32_t address, uint32_t size)
{
    const uint8_t *bytes = reach(address, size, false);
    cpu.loading = it->d;
    return bytes ? little_endian(bytes, size) : 0;
}

static inline void store(uint32_t address, uint32_t size, uint32_t word)
{
    uint8_t *bytes = reach(address, size, true);
    for (uint32_t i = 0; bytes && i < size; i++) {
        bytes[i] = (uint8_t)(word >> 8 * i);
    }
}

static ATTRIBUTES(noinline) uint32_t atomic(const struct instruction *it, uint32_t word)
{
    enum { SWAP = 1, LOAD_RESERVED, STORE_CONDITIONAL, EXTRA_CYCLES = 3 };
    static const uint8_t operations[] = {RISCV_ADD, RISCV_XOR, RISCV_OR,   RISCV_AND,
                                         RISCV_MIN, RISCV_MAX, RISCV_MINU, RISCV_MAXU};
    uint32_t function = word >> 27, address = cpu.x[it->s], b = cpu.x[it->t];
    if ((word >> 12 & 7) != 2 || (function > STORE_CONDITIONAL && function % 4)) {
        refuse(word);
        return 0;
    }
    if (function == STORE_CONDITIONAL) {
        bool held = cpu.reserved == address;
        if (held) {
            store(address, 4, b);
        }
        cpu.reserved = NOWHERE;
        cpu.loading = it->d;
        return !held;
    }
    uint32_t old = load(it, address, 4);
    if (function == LOAD_RESERVED) {
        cpu.reserved = address;
    } else {
        store(address, 4, function == SWAP ? b : compute(operations[function / 4], old, b));
        cpu.now += EXTRA_CYCLES;
        cpu.loading = DISCARD;
    }
    return old;
}

/* As in QEMU's user mode, the only CSRs are the read-only counters. All three count cycles. */
static ATTRIBUTES(noinline) uint32_t read_counter(uint32_t word)
{
    enum { CYCLE = 0xc00, INSTRET = 0xc02, HIGH_HALF = 0x80 };
    uint32_t number = word >> 20, low = number & ~(uint32_t)HIGH_HALF;
    bool writes = !(word >> 13 & 1) || (word >> 15 & 31);
    if (writes || low < CYCLE || low > INSTRET) {
        refuse(word);
    }
    return (uint32_t)(cpu.now >> (number & HIGH_HALF ? 32 : 0));
}

/* ---- Control. Each returns the next instruction's address. ---- */

static inline bool spans_two_words(uint32_t address)
{
    return address % 4 &&
           (within(layout.flash, address, 1) || within(layout.ram_code, address, 1)) &&
           (*core_memory(address) & 3) == 3;
}

/* The fetch starts afresh, and takes two turns for an instruction that spans two words. */
static inline uint32_t redirect(uint32_t target)
{
    cpu.now += 1u + spans_two_words(target);
    return target;
}

static inline uint32_t branch(const struct instruction *it, uint32_t pc, bool taken)
{
    uint32_t next = taken ? it->offset : pc + it->length;
    if (taken == (cpu.predicted == pc)) {
        /* The decoder takes in one word a cycle, and a compressed upper half lets it get ahead. */
        bool is_ahead = cpu.word_end == pc || cpu.word_end == (pc & ~3u) - 2;
        cpu.now += taken && !is_ahead && spans_two_words(next);
        return next;
    }
    if (!taken) {
        cpu.predicted = NOWHERE;
    } else if (next < pc) {
        cpu.predicted = pc;
    }
    return redirect(next);
}

static inline uint32_t jump(const struct instruction *it, uint32_t pc, uint32_t target)
{
    cpu.x[it->d] = pc + it->length;
    return redirect(target);
}

/* ---- Running ---- */

/* If an sltu's first operand is a sum, it finds that sum's carry. Otherwise it finds a borrow. */
static ATTRIBUTES(noinline) void watch_carry(const struct instruction *it, uint32_t pc)
{
    if (it->row->consumes_carry) {
        int64_t a = cpu.x[it->s], b = cpu.x[it->t];
        int64_t beyond_word = a < b ? a : a - (INT64_C(1) << 32);
        carries_produced(pc, cpu.sums >> it->s & 1 ? beyond_word : a - b);
        carries_consumed(pc, a < b);
    }
    cpu.sums &= ~(UINT64_C(1) << it->d);
    cpu.sums |= (uint64_t)(it->name == RISCV_ADD && it->s != ZERO) << it->d;
}

static inline uint32_t execute(const struct instruction *it, uint32_t pc)
{
    uint32_t a = cpu.x[it->s], b = cpu.x[it->t] | it->constant, address = a + it->offset, d = 0;
    /* clang-format off */
    switch (it->name) {
    case RISCV_LW: d = load(it, address, 4); break;
    case RISCV_LHU: d = load(it, address, 2); break;
    case RISCV_LBU: d = load(it, address, 1); break;
    case RISCV_LH: d = compute(RISCV_SEXT_H, load(it, address, 2), 0); break;
    case RISCV_LB: d = compute(RISCV_SEXT_B, load(it, address, 1), 0); break;
    case RISCV_SW: store(address, 4, b); break;
    case RISCV_SH: store(address, 2, b); break;
    case RISCV_SB: store(address, 1, b); break;
    case RISCV_ATOMIC: d = atomic(it, fetch(pc)); break;
    case RISCV_CSR: d = read_counter(fetch(pc)); break;

    case RISCV_JAL: return jump(it, pc, it->offset);
    case RISCV_JALR: return jump(it, pc, (a + b) & ~1u);
    case RISCV_BEQ: return branch(it, pc, a == b);
    case RISCV_BNE: return branch(it, pc, a != b);
    case RISCV_BLT: return branch(it, pc, is_less(a, b));
    case RISCV_BGE: return branch(it, pc, !is_less(a, b));
    case RISCV_BLTU: return branch(it, pc, a < b);
    case RISCV_BGEU: return branch(it, pc, a >= b);

    /* A signed division takes a cycle to negate its result. */
    case RISCV_DIV: cpu.now += b && (a ^ b) & SIGN; d = compute(RISCV_DIV, a, b); break;
    case RISCV_REM: cpu.now += a >> 31; d = compute(RISCV_REM, a, b); break;
    default: d = compute(it->name, a, b);
    }
    /* clang-format on */
    cpu.x[it->d] = d;
    return pc + it->length;
}

/* A store needs its data a cycle later than its address, by when a load has delivered it. */
static inline bool waits_for_load(const struct instruction *it)
{
    bool is_store = it->name == RISCV_SW || it->name == RISCV_SH || it->name == RISCV_SB;
    return it->s == cpu.loading || (it->t == cpu.loading && !is_store);
}

bool core_open(const char *model)
{
    size_t flash_size = layout.flash.end - layout.flash.start;
    snprintf(part, sizeof part, "%s,", model);
    register_count = has(part, "e") ? 16 : 32;
    /* A handler saves every register but x0 and sp, in a frame that keeps the stack aligned. */
    monitor_describe((struct convention){false, 4, 4 * register_count});
    flash = calloc(flash_size + 4, 1);
    ram = calloc(layout.ram.end - layout.ram.start + 4, 1);
    decoded = calloc(code_size() / 2 + 1, sizeof *decoded);
    return flash && ram && decoded && !strncmp(model, "riscv32", 7);
}

void core_run(void)
{
    memset(&cpu, 0, sizeof cpu);
    cpu.predicted = cpu.word_end = cpu.reserved = NOWHERE;
    cpu.loading = DISCARD;
    for (uint32_t i = ZERO + 1; i < DISCARD; i++) {
        cpu.x[i] = 0x41424344u + 0x05050505u * i;
    }
    for (uint32_t pc = layout.reset; monitor_step(pc, cpu.x[SP], cpu.now, true);) {
        struct decoded *entry = &decoded[code_offset(pc) / 2];
        if (!entry->cycles && !decode(entry, pc)) {
            return;
        }
        const struct instruction *it = &entry->it;
        cpu.now += entry->cycles + (unsigned)waits_for_load(it);
        cpu.loading = DISCARD;
        cpu.word_end = it->length == 2 && pc % 4 ? pc : cpu.word_end;
        if (carries_wanted) {
            watch_carry(it, pc);
        }
        pc = execute(it, pc);
    }
}
