// Loading and saving an artifact that the user has.
#pragma once

#include <anydsl_runtime.h>

anydsl_status_t artifact_load(int32_t id, const anydsl_artifact_t *artifact, const char *as_file);
anydsl_status_t artifact_save(const anydsl_artifact_t *artifact, const char *path);
