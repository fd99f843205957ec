// Starting and ending the command on Windows, and additions.h.
#include "os/path.h"
#include "os/windows/win32.h"
#include "support.h"

#include <fcntl.h>
#include <io.h>

enum { MAX_HANDLERS = 32 };

static void (*handlers[MAX_HANDLERS])(void);
static size_t handler_count;

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide);

int wmain(int argc, wchar_t **wide)
{
    char **argv = allocate((size_t)argc + 1, sizeof *argv);
    for (int i = 0; i < argc; i++) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        argv[i] = allocate((size_t)size, 1);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, argv[i], size, NULL, NULL);
    }
    // The tuner's progress bar clears its line with an escape sequence.
    DWORD mode = 0;
    if (GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return main(argc, argv);
}

FILE *open_for_reading(const char *path)
{
    HANDLE file = open_path(path, GENERIC_READ, OPEN_EXISTING, 0, NULL);
    if (file != INVALID_HANDLE_VALUE)
        return _fdopen(_open_osfhandle((intptr_t)file, _O_RDONLY | _O_BINARY), "rb");
    errno = last_error();
    return NULL;
}

const char *basename(const char *path)
{
    const char *slash = path_last_separator(path);
    return slash ? slash + 1 : path;
}

long long getline(char **line, size_t *capacity, FILE *file)
{
    size_t size = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(file)) != EOF; (*line)[size] = '\0') {
        if (size + 2 > *capacity && !(*line = realloc(*line, *capacity = 2 * (size + 2))))
            die("out of memory");
        (*line)[size++] = (char)byte;
    }
    return size > 0 ? (long long)size : -1;
}

int at_early_exit(void (*run)(void))
{
    if (handler_count == MAX_HANDLERS)
        return ENOMEM;
    handlers[handler_count++] = run;
    return 0;
}

void exit_early(int status)
{
    while (handler_count > 0)
        handlers[--handler_count]();
    fflush(stderr); // Here it has a buffer, unless it is the console.
    _exit(status);
}
