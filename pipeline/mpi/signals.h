/* USR1, TERM and INT ask a run to commit its work and stop. */
#ifndef CMG_PIPELINE_SIGNALS_H
#define CMG_PIPELINE_SIGNALS_H

#include "core/error.h"

void cmg_catch_signals(void);

/* False, with the status CMG_STOPPED and how to go on, once this process has had such a signal. */
bool cmg_may_go_on(cmg_error *error);

#endif
