// The structures that keep costs from growing: they give the right answers, and stay small.
#pragma once

#include "support/work.h"

void add_fusion_tests(TCase *topic);
void add_pointer_tests(TCase *topic);
void add_stream_tests(TCase *topic);
