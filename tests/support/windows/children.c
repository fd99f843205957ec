// What fork does elsewhere. Each test, and each body of `run_in_child`, runs in a new process of
// this program, which is told the function's place and gets the variables that are INHERITED.
#include "support/scratch.h"

#include <windows.h>

#define ORDER_VARIABLE "TEST_CHILD"

enum { MAX_TESTS = 4096, TIME_LIMIT_MS = 120000 };

// The linker sorts these around those variables.
__attribute__((section(".kept$a"))) static char kept_start[1] = {1};
__attribute__((section(".kept$z"))) static char kept_end[1] = {1};

static struct order {
    ptrdiff_t function; // From `kept_start`.
    int index;
} own_order, tests[MAX_TESTS];
static wchar_t first_folder[PATH_MAX];

static ptrdiff_t place_of(void *function)
{
    return (ptrdiff_t)((uintptr_t)function - (uintptr_t)kept_start);
}

static void write_order(struct order order)
{
    wchar_t folder[PATH_MAX];
    char text[8192];
    int length = snprintf(text, sizeof text, "%lld %d ", (long long)order.function, order.index);
    ck_assert_int_lt(place_of(kept_end), 4000);
    for (ptrdiff_t i = 0; i < place_of(kept_end); i++)
        length += sprintf(text + length, "%02x", *(unsigned char *)((uintptr_t)kept_start + i));
    SetEnvironmentVariableA(ORDER_VARIABLE, text);
    GetCurrentDirectoryW(PATH_MAX, folder);
    SetEnvironmentVariableW(L"TEST_CHILD_FOLDER", folder);
}

static void read_order(const char *text)
{
    char *at = NULL;
    own_order.function = strtoll(text, &at, 10);
    own_order.index = strtol(at, &at, 10);
    for (uintptr_t byte = (uintptr_t)kept_start; *++at; at++)
        *(char *)byte++ = (char)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
    _wchdir(_wgetenv(L"TEST_CHILD_FOLDER"));
}

static void run_order(struct order order, struct outcome *outcome)
{
    write_order(order);
    wchar_t program[PATH_MAX], log[MAX_PATH];
    GetModuleFileNameW(NULL, program, PATH_MAX);
    ck_assert(GetTempFileNameW(first_folder, L"log", 0, log));
    HANDLE output = CreateFileW(log, GENERIC_READ | GENERIC_WRITE, 0,
                                &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), NULL, TRUE},
                                OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    STARTUPINFOW startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output,
                            .hStdError = output};
    PROCESS_INFORMATION child;
    // To Linux's drivers, this stays the current folder. See tests/windows/under-wine.
    ck_assert(
        CreateProcessW(program, NULL, NULL, NULL, TRUE, 0, NULL, first_folder, &startup, &child));
    if (WaitForSingleObject(child.hProcess, TIME_LIMIT_MS) != WAIT_OBJECT_0)
        TerminateProcess(child.hProcess, ERROR_TIMEOUT);
    DWORD status = 0, size = 0;
    GetExitCodeProcess(child.hProcess, &status);
    ReadFile(output, outcome->output, sizeof outcome->output - 1, &size, &(OVERLAPPED){0});
    outcome->status = (int)status;
    outcome->output[size] = '\0';
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    CloseHandle(output);
}

void run_in_child(void (*body)(void), struct outcome *outcome)
{
    run_order((struct order){place_of(body), 0}, outcome);
}

void fill_in_child(void (*fill)(void *), void *data, size_t size)
{
    (void)size;
    if (own_order.function == 0)
        fill(data);
}

static void run_test_in_child(int number)
{
    struct outcome outcome;
    run_order(tests[number], &outcome);
    ck_assert_msg(outcome.status == 0, "index %d ended with %#x: %.3000s", tests[number].index,
                  outcome.status, outcome.output);
    fputs(outcome.output, stdout);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
void __real__tcase_add_test(TCase *, const TTest *, int, int, int, int);

/// Check gets a test of the same name, which runs the real one in a child.
void __wrap__tcase_add_test(TCase *topic, const TTest *test, int signal, int status, int start,
                            int end)
{
    static TTest stand_ins[MAX_TESTS];
    static int count;
    if (signal != 0 || status != 0 || count + end - start >= MAX_TESTS)
        abort();
    for (int index = start; index < end; index++, count++) {
        tests[count] = (struct order){place_of(test->fn), index};
        stand_ins[count] = (TTest){test->name, run_test_in_child, test->file, test->line};
        __real__tcase_add_test(topic, &stand_ins[count], 0, 0, count, count + 1);
    }
}

static void run_own_order(int index)
{
    ((void (*)(int))((uintptr_t)kept_start + own_order.function))(index);
}

static int run_as_child(void)
{
    static const TTest test = {"child", run_own_order, __FILE__, __LINE__};
    test_suite(); // It may set variables.
    Suite *suite = suite_create("child");
    __real__tcase_add_test(add_case(suite, "child"), &test, 0, 0, own_order.index,
                           own_order.index + 1);
    SRunner *runner = srunner_create(suite);
    srunner_run(runner, "child", "child", CK_SILENT);
    if (srunner_ntests_run(runner) == 1 && srunner_ntests_failed(runner) == 0)
        return EXIT_SUCCESS;
    srunner_print(runner, CK_NORMAL);
    return EXIT_FAILURE;
}

int __real_main(void);

int __wrap_main(void)
{
    GetCurrentDirectoryW(PATH_MAX, first_folder);
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    if (!getenv(ORDER_VARIABLE)) {
        char folder[PATH_MAX];
        setenv("TMP", getcwd(folder, sizeof folder), 1);
        return __real_main();
    }
    read_order(getenv(ORDER_VARIABLE));
    return run_as_child();
}
// NOLINTEND(bugprone-reserved-identifier)
