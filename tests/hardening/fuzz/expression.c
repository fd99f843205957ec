// Whatever value a tuning expression has, Python gives the same.
#include "tune/expression.h"
#include "hardening/fuzz/fuzz.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

// Lists may hold each other many times over, so a small value can be long when written out.
enum { MOST_ITEMS = 1000 };

static FILE *questions, *answers;

/// It ends when this process does.
static void start_oracle(void)
{
    int to[2];
    int from[2];
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    HOLDS(pipe2(to, O_CLOEXEC) == 0 && pipe2(from, O_CLOEXEC) == 0);
    HOLDS(posix_spawn_file_actions_init(&actions) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, to[0], STDIN_FILENO) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, from[1], STDOUT_FILENO) == 0 &&
          posix_spawn(&child, PYTHON, &actions, NULL, (char *[]){PYTHON, ORACLE, NULL}, environ) ==
              0);
    posix_spawn_file_actions_destroy(&actions);
    close(to[0]);
    close(from[1]);
    questions = fdopen(to[1], "w");
    answers = fdopen(from[0], "r");
    HOLDS(questions && answers);
}

static json_t *to_json(struct value value, int *items)
{
    if (value.kind != VALUE_LIST)
        return value_to_json(value);
    json_t *list = json_array();
    for (uint32_t i = 0; i < value.count && ++*items < MOST_ITEMS; i++)
        json_array_append_new(list, to_json(value.items[i], items));
    return list;
}

static void ask_python(const char *text, struct value value)
{
    int items = 0;
    json_t *question = json_pack("[s, o]", text, to_json(value, &items));
    if (question && items < MOST_ITEMS) {
        if (!questions)
            start_oracle();
        char answer[256] = "";
        json_dumpf(question, questions, JSON_ENSURE_ASCII);
        HOLDS(fputc('\n', questions) != EOF && fflush(questions) == 0);
        HOLDS(fgets(answer, sizeof answer, answers));
        if (strcmp(answer, "ok\n") != 0)
            broken(__FILE__, __LINE__,
                   format_text("%s, but Python gives %s", json_dumps(question, 0), answer));
    }
    json_decref(question);
}

void fuzz_expression(struct input input)
{
    // As in oracle.py.
    static const char *const names[] = {"x", "y", "s", "v"};
    const struct value items[] = {value_of_int(1), value_of_int(2), value_of_int(3)};
    struct scope scope = {
        .slots = {value_of_int(7),
                  value_of_float(-2.5),
                  {.kind = VALUE_STRING, .string = "ab"},
                  {.kind = VALUE_LIST, .count = COUNT_OF(items), .items = items}}};
    struct pool *pool = NULL;
    struct value value;
    const struct expression *expression =
        expression_parse(input.data, names, COUNT_OF(names), &pool, &scope.problem);
    if (expression && expression_evaluate(expression, &scope, &value))
        ask_python(input.data, value);
    else
        HOLDS(scope.problem.text[0]);
    pool_free(&scope.pool);
    pool_free(&pool);
}
