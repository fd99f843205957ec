// A user's program, which includes <windows.h> and returns with work queued.
#include <windows.h>

#include <anydsl_runtime.h>
#include <stdio.h>

static void work(void *text)
{
    Sleep(100);
    puts(text);
}

int main(void)
{
    int32_t stream = 0;
    return anydsl_create_stream(ANYDSL_HOST, &stream) != ANYDSL_OK ||
           anydsl_enqueue_callback(stream, work, "queued work ran at exit") != ANYDSL_OK;
}
