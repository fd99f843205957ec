// A compiler for Wine, which hands its work to Linux's COMPILER and translates the paths both ways.
// Like GCC for Windows, it gets its arguments in the code page.
#include <stdio.h>
#include <windows.h>

enum { MAX_TEXT = 4096, MAX_ARGUMENTS = 256 };

// By this the runtime knows GCC from a wrapper that may add options. This one adds none.
const char sign_of_gcc[] = "COLLECT_GCC_OPTIONS";

static char *(*linux_path)(const wchar_t *);

static char *translate(const char *argument)
{
    wchar_t wide[MAX_TEXT];
    char *result = calloc(2, MAX_TEXT);
    MultiByteToWideChar(CP_ACP, 0, argument, -1, wide, MAX_TEXT);
    wchar_t *colon = wcschr(wide, ':');
    const char *path =
        colon > wide && wcspbrk(colon, L"/\\") == colon + 1 ? linux_path(colon - 1) : NULL;
    if (path)
        colon[-1] = '\0';
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, result, MAX_TEXT, NULL, NULL);
    return strcat(result, path ? path : "");
}

int main(int count, char **arguments)
{
    LONG(WINAPI * run_on_linux)
    (const char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    linux_path = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    wchar_t folder[MAX_PATH], log[MAX_PATH], input[MAX_PATH];
    if (!run_on_linux || count > MAX_ARGUMENTS || !GetTempPathW(MAX_PATH, folder) ||
        !GetTempFileNameW(folder, L"gcc", 0, log) || !GetTempFileNameW(folder, L"gcc", 0, input))
        return EXIT_FAILURE;
    FILE *copy = _wfopen(input, L"wb");
    for (int byte; copy && (byte = getchar()) != EOF;)
        putc(byte, copy);
    if (!copy || fclose(copy) != 0)
        return EXIT_FAILURE;
    const char *line[MAX_ARGUMENTS + 6] = {"sh",
                                           "-c",
                                           "exec <\"$1\" >\"$0\" 2>&1; shift; exec \"$@\"",
                                           linux_path(log),
                                           linux_path(input),
                                           COMPILER};
    for (int i = 1; i < count; i++)
        line[5 + i] = translate(arguments[i]);
    const LONG status = run_on_linux(line, TRUE);

    FILE *output = _wfopen(log, L"rb");
    for (int before = '\n', byte; output && (byte = getc(output)) != EOF; before = byte)
        printf(byte == '/' && strchr("\n \"'=(", before) ? "Z:%c" : "%c", byte);
    if (output)
        fclose(output);
    DeleteFileW(log);
    DeleteFileW(input);
    return status;
}
