target_sources(runtime_objects PRIVATE
    arena.c backlog.c block.c build.c cache.c cache_directory.c command.c container.c copy.c
    device.c event.c event_time.c includes.c kernel_find.c launch.c launch_check.c
    location.c mark.c memory.c module.c
    pool.c progress.c registry.c shutdown.c source.c span.c stream.c stream_table.c timeline.c
    trace.c trace_format.c transfer.c)
target_sources(runtime_objects PRIVATE busy.c context.c layout.c pointer_cache.c recording.c
    spoiled.c unreported.c)
