// Showing a search's progress and results.
#pragma once

#include "tune/search.h"

/// On a terminal, draws the progress bar or, when `is_over`, removes it.
void report_progress(struct search *search, bool is_over);

void report_summary(const struct search *search, const char *device_name, bool as_json);
void report_t4(const struct search *search, const char *device_name, const char *path);
void report_plot(const struct search *search, const char *path);
