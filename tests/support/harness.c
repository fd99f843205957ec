#include "support/harness.h"

#include <stdio.h>
#include <time.h>

enum { TIME_LIMIT_S = 120 };

static _Thread_local anydsl_status_t captured;

TCase *add_case(Suite *suite, const char *name)
{
    TCase *test_case = tcase_create(name);
    tcase_set_timeout(test_case, TIME_LIMIT_S);
    suite_add_tcase(suite, test_case);
    return test_case;
}

void print_skip(const char *test, const char *reason)
{
    printf("skipped %s: %s\n", test, reason);
    fflush(stdout);
}

static void capture(anydsl_status_t status, const char *message, void *user)
{
    (void)message, (void)user;
    captured = status;
}

void capture_errors(void)
{
    anydsl_set_error_handler(capture, NULL);
}

anydsl_status_t take_error(void)
{
    anydsl_status_t status = captured;
    captured = ANYDSL_OK;
    return status;
}

void sleep_ms(unsigned milliseconds)
{
    struct timespec left = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

void await_blocked(pid_t thread)
{
    enum { LOOKS = 5 };
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread);
    for (int looks = 0; looks < LOOKS; sleep_ms(1)) {
        char line[256] = "";
        FILE *file = fopen(path, "r");
        ck_assert(file && fgets(line, sizeof line, file));
        fclose(file);
        looks = strstr(line, ") S ") ? looks + 1 : 0;
    }
}

int main(void)
{
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
