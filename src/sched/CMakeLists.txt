target_sources(runtime_objects PRIVATE
    cgroup.c cpus.c graph.c graph_plan.c graph_run.c ids.c job.c parallel.c spawn.c workers.c)
