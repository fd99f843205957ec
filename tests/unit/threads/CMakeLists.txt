# ThreadSanitizer by default kills a child that starts threads, and sleeps a second at exit.
set(environment "TSAN_OPTIONS=die_after_fork=0 atexit_sleep_ms=0")

foreach(topic IN ITEMS cpus graphs loops nesting process spawn)
    add_test_program(test_threads_${topic} SOURCES ${topic}.c team.c ../../support/scratch.c)
endforeach()
add_test_program(test_threads_internals INTERNAL SOURCES internals.c team.c ../../support/scratch.c)

foreach(topic IN ITEMS cpus graphs internals loops nesting process spawn)
    add_runtime_test(threads_${topic}
        COMMAND test_threads_${topic} LABELS threads ENVIRONMENT ${environment})
endforeach()
