target_sources(runtime_objects PRIVATE
    c_include.c c_token.c environment.c error.c file.c fork.c intern.c library.c process.c
    temporary.c text.c thread.c wait.c)
target_sources(runtime_objects PRIVATE hooks.c)
