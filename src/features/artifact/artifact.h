#pragma once

#include "features/artifact/artifact_compile.h"
#include "features/artifact/artifact_store.h"
