// Every statement passes all fields, so that a fused kernel depends only on its number of stages,
// and few are compiled.
#include "unit/sequences/sequences.h"

static void call_init_statement(struct call *call, const struct program *program,
                                const struct statement *statement)
{
    uint32_t code = (uint32_t)statement->order << 2 * DIGIT_ORDER |
                    statement->target << 2 * DIGIT_TARGET | statement->source << 2 * DIGIT_SOURCE;
    for (int axis = 0; axis < 3; axis++)
        code |= (uint32_t)(statement->read[axis] + 1) << 2 * (DIGIT_READ + axis) |
                (uint32_t)(statement->write[axis] + 1) << 2 * (DIGIT_WRITE + axis);
    call_init(call, own_file("stencil"), "stencil");
    const uint32_t grid[] = {SIZE_I, SIZE_J, statement->order == ANYDSL_K_PARALLEL ? SIZE_K : 1};
    memcpy(call->launch.grid, grid, sizeof grid);
    memcpy(call->launch.block, (uint32_t[]){2, 2, 1}, sizeof grid);
    for (int i = 0; i < FIELD_COUNT; i++)
        call_add_pointer(call, program->fields[(i + statement->rotation) % FIELD_COUNT]);
    call_add_u32(call, code);
}

static anydsl_access_t access_at(uint32_t field, uint32_t mode, const int32_t *at)
{
    return (anydsl_access_t){
        field, mode, FIELD_BYTES, {at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
}

void program_record(struct program *program, const struct statement *statements, uint32_t count)
{
    static const int32_t here[3];
    *program = (struct program){new_sequence(), {0}, statements, count};
    for (int i = 0; i < FIELD_COUNT; i++)
        program->fields[i] = anydsl_alloc(device, FIELD_BYTES);
    for (const struct statement *statement = statements; statement < statements + count;
         statement++) {
        anydsl_access_t accesses[FIELD_COUNT + 1] = {
            access_at(statement->source, ANYDSL_READ,
                      statement->hides_read_offset ? here : statement->read),
            access_at(statement->target, ANYDSL_WRITE, statement->write)};
        uint32_t known = 2;
        for (uint32_t i = 0; i < FIELD_COUNT; i++)
            if (i != statement->source && i != statement->target)
                accesses[known++] = access_at(i, ANYDSL_READ, here);
        struct call call;
        call_init_statement(&call, program, statement);
        assert_ok(anydsl_append_launch(program->sequence, &call.launch, statement->order, accesses,
                                       known));
    }
}

void program_update(const struct program *program, uint32_t launch)
{
    struct call call;
    call_init_statement(&call, program, &program->statements[launch]);
    for (uint32_t i = 0; i < FIELD_COUNT; i++)
        assert_ok(anydsl_set_sequence_argument(program->sequence, launch, i, call.data[i]));
}

static void run(const struct program *program, bool replay, uint32_t fields[][FIELD_ITEMS])
{
    for (uint32_t i = 0; i < FIELD_COUNT; i++) {
        for (uint32_t item = 0; item < FIELD_ITEMS; item++)
            fields[i][item] = (i * FIELD_ITEMS + item) * 2654435761U;
        anydsl_copy(ANYDSL_HOST, fields[i], 0, device, program->fields[i], 0, FIELD_BYTES);
    }
    if (replay)
        assert_ok(anydsl_enqueue_sequence(device, program->sequence));
    for (uint32_t i = 0; i < program->count && !replay; i++) {
        struct call call;
        call_init_statement(&call, program, &program->statements[i]);
        call_launch(device, &call);
    }
    for (uint32_t i = 0; i < FIELD_COUNT; i++)
        anydsl_copy(device, program->fields[i], 0, ANYDSL_HOST, fields[i], 0, FIELD_BYTES);
}

bool program_matches(const struct program *program)
{
    uint32_t fused[FIELD_COUNT][FIELD_ITEMS];
    uint32_t unfused[FIELD_COUNT][FIELD_ITEMS];
    run(program, true, fused);
    run(program, false, unfused);
    return memcmp(fused, unfused, sizeof fused) == 0;
}

void program_free(struct program *program)
{
    assert_ok(anydsl_destroy_sequence(program->sequence));
    for (int i = 0; i < FIELD_COUNT; i++)
        anydsl_release(device, program->fields[i]);
}
