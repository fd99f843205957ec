// Opens the library at the given path, closes it with work in flight and a thread that has used it
// still alive, and opens it again.
#include <anydsl_runtime.h>

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

enum { ROUNDS = 3 };

static void *library;
static sem_t used, closed, finished;

#define CALL(function) ((__typeof__(function) *)dlsym(library, #function))

static void outlast_close(void *user)
{
    (void)user;
    sem_wait(&closed);
    sem_post(&finished);
}

static void *use_library(void *user)
{
    (void)user;
    int32_t stream = 0;
    // The failure gives this thread a message, which the library frees when the thread ends.
    if (CALL(anydsl_create_stream)(-1, &stream) == ANYDSL_OK ||
        CALL(anydsl_create_stream)(ANYDSL_HOST, &stream) != ANYDSL_OK ||
        CALL(anydsl_enqueue_callback)(stream, outlast_close, NULL) != ANYDSL_OK)
        abort();
    CALL(anydsl_release)(stream, CALL(anydsl_alloc)(stream, 100));
    sem_post(&used);
    sem_wait(&closed);
    return NULL;
}

int main(int count, char **arguments)
{
    sem_init(&used, 0, 0);
    sem_init(&closed, 0, 0);
    sem_init(&finished, 0, 0);
    for (int round = 0; round < ROUNDS; round++) {
        library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
        pthread_t thread;
        if (!library || pthread_create(&thread, NULL, use_library, NULL) != 0) {
            fprintf(stderr, "cannot open the library: %s\n", dlerror());
            return EXIT_FAILURE;
        }
        sem_wait(&used);
        dlclose(library);
        sem_post(&closed);
        sem_post(&closed);
        pthread_join(thread, NULL);
        sem_wait(&finished);
    }
    return EXIT_SUCCESS;
}
