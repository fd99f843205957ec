target_sources(runtime_objects PRIVATE artifact_compile.c artifact_store.c)
target_sources(runtime_objects PRIVATE
    fusion.c fusion_reason.c fusion_rule.c sequence.c sequence_entry.c sequence_plan.c)
