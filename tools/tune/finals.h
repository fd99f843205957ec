// Timing the leaders of a search again, in turns, so that neither luck nor a change in the machine
// picks the winner.
#pragma once

#include "tune/search.h"

/// Notes the outcome in the leaders' records, where `search_winner` finds it.
void finals_run(struct search *search);
