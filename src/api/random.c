// One MT19937 generator per thread, with the sequences of libstdc++'s std::mt19937. The constants
// are those of Matsumoto and Nishimura's definition.
#include "api/report.h"
#include "os/thread.h"

#include <errno.h>
#include <float.h>

enum { STATE_WORDS = 624, MIDDLE_WORD = 397, DEFAULT_SEED = 5489 };

#define SEED_MULTIPLIER UINT32_C(1812433253)
#define TWIST_MATRIX UINT32_C(0x9908B0DF)
#define TEMPER_MASK_B UINT32_C(0x9D2C5680)
#define TEMPER_MASK_C UINT32_C(0xEFC60000)
#define TOP_BIT UINT32_C(0x80000000)
#define LARGEST_BELOW_ONE (1.0F - FLT_EPSILON / 2)

struct generator {
    uint32_t words[STATE_WORDS];
    uint32_t used;
};

// The state is too large for thread-local storage, so it is on the heap and the key frees it.
static _Thread_local struct generator *own;

static void generator_seed(struct generator *generator, uint32_t seed)
{
    uint32_t *words = generator->words;
    words[0] = seed;
    for (uint32_t i = 1; i < STATE_WORDS; i++)
        words[i] = SEED_MULTIPLIER * (words[i - 1] ^ (words[i - 1] >> 30)) + i;
    generator->used = STATE_WORDS;
}

static uint32_t twist(uint32_t word, uint32_t next, uint32_t middle)
{
    uint32_t joined = (word & TOP_BIT) | (next & ~TOP_BIT);
    return middle ^ (joined >> 1) ^ ((joined & 1) * TWIST_MATRIX);
}

static void generator_refill(struct generator *generator)
{
    // Split where the indices wrap around, so that the loops need no remainder.
    uint32_t *words = generator->words;
    size_t i = 0;
    for (; i < STATE_WORDS - MIDDLE_WORD; i++)
        words[i] = twist(words[i], words[i + 1], words[i + MIDDLE_WORD]);
    for (; i < STATE_WORDS - 1; i++)
        words[i] = twist(words[i], words[i + 1], words[i + MIDDLE_WORD - STATE_WORDS]);
    words[i] = twist(words[i], words[0], words[MIDDLE_WORD - 1]);
    generator->used = 0;
}

static inline uint32_t generator_draw(struct generator *generator)
{
    if (generator->used == STATE_WORDS)
        generator_refill(generator);
    uint32_t word = generator->words[generator->used++];
    word ^= word >> 11;
    word ^= (word << 7) & TEMPER_MASK_B;
    word ^= (word << 15) & TEMPER_MASK_C;
    return word ^ (word >> 18);
}

static void free_own(void *generator)
{
    free(generator);
    own = NULL;
}

static anydsl_status_t create_own(void)
{
    static struct thread_key key;
    struct generator *generator = malloc(sizeof *generator);
    const int error = generator ? thread_key_set(&key, free_own, generator) : ENOMEM;
    if (error != 0) {
        free(generator);
        return error == ENOMEM
                   ? fail_memory()
                   : fail(ANYDSL_OUT_OF_MEMORY, "the process has used up its thread-specific keys");
    }
    generator_seed(generator, DEFAULT_SEED);
    own = generator;
    return ANYDSL_OK;
}

static inline bool ensure_own(const char *call)
{
    return own || report(call, NO_DEVICE, create_own());
}

void anydsl_random_seed(uint32_t seed)
{
    if (ensure_own(__func__))
        generator_seed(own, seed);
}

float anydsl_random_val_f32(void)
{
    if (!ensure_own(__func__))
        return 0;
    // The largest draws round up to 2^32.
    float value = (float)generator_draw(own) * 0x1p-32F;
    return value < 1 ? value : LARGEST_BELOW_ONE;
}

uint64_t anydsl_random_val_u64(void)
{
    if (!ensure_own(__func__))
        return 0;
    uint64_t high = generator_draw(own);
    return high << 32 | generator_draw(own);
}
