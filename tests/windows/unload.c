// Frees the library while a stream has work, and then returns from `main`.
#include <anydsl_runtime.h>

#include <stdio.h>
#include <windows.h>

#define FIND(name) ((__typeof__(name) *)(void *)GetProcAddress(library, #name))

static void work(void *unloaded)
{
    WaitForSingleObject(unloaded, INFINITE);
    Sleep(50);
    puts("work done");
}

int main(void)
{
    HANDLE unloaded = CreateEventA(NULL, TRUE, FALSE, NULL);
    HMODULE library = LoadLibraryA("runtime.dll");
    int32_t stream = 0;
    if (!library || FIND(anydsl_create_stream)(ANYDSL_HOST, &stream) != ANYDSL_OK ||
        FIND(anydsl_enqueue_callback)(stream, work, unloaded) != ANYDSL_OK || !FreeLibrary(library))
        return EXIT_FAILURE;
    puts("unloaded");
    SetEvent(unloaded);
    return EXIT_SUCCESS;
}
