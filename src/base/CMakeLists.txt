target_sources(runtime_objects PRIVATE
    c_include.c c_token.c child.c command_inputs.c dry_run.c environment.c error.c file.c fork.c
    hooks.c inputs.c intern.c library.c name_index.c process.c temporary.c text.c thread.c wait.c)
